"""Files as people save them give what clean ones give."""

import unicodedata

import pytest

from lemmata import InputError
from lemmata.formats.gold import GoldCorpus
from lemmata.formats.table import Table, read_entries
from lemmata.formats.tags import make_tag

CLEAN = "őzet\tőz\tNOUN Case=Acc,Dat\n3,5\t3,5\nvár\tvár\tV;PRS\n"
VERTICAL = 'Őzet\tőz\t[/N][Acc]\n"\t"\t[Punct]\n\nVár\tvár\t[/V]\n\n'


def saved(folder, text, encoding="utf-8", name="a.txt"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


@pytest.mark.parametrize(
    "text",
    [
        '\ufeffőzet,őz,"NOUN Case=Acc,Dat"\r\n"3,5","3,5",\r\n,,\r\nvár,vár,V;PRS',
        'Form;Lemma;Tags;\nőzet;őz;NOUN Case=Acc,Dat;\n\n3,5;3,5;;\nvár;vár;"V;PRS"; \n',
        'sep=;\nlemma;form;tags\nőz; őzet; NOUN Case=Acc,Dat\n3,5; 3,5\nvár; vár; "V;PRS"\n',
        'id;form;lemma;tags;note\n1;őzet;őz;NOUN Case=Acc,Dat;x\n2;3,5;3,5\n3;vár;vár;"V;PRS"',
        unicodedata.normalize("NFD", CLEAN).replace("\n", " \r\n\t\t\r\n"),
    ],
)
def test_tables_from_spreadsheets(tmp_path, text):
    assert Table.read(saved(tmp_path, text)).by_form == Table.read(saved(tmp_path, CLEAN)).by_form


def test_a_broken_row_names_its_line(tmp_path):
    with pytest.raises(InputError, match="line 3: a quoted cell is not closed"):
        Table.read(saved(tmp_path, 'a,b\nc,d\n"e,f\ng,h\n'))
    with pytest.raises(InputError, match="line 2: expected form, lemma"):
        Table.read(saved(tmp_path, "a,b\nc\n"))


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        (",form,lemma\n0,drónokat,DRÓN\n", ""),
        ("form,lemma,freq\ndrónokat,DRÓN,12\n", ""),
        ('form,lemma,note\ndrónokat,DRÓN,"two\nlines"\n', ""),
        ("lemma,word\nDRÓN,drónokat\n", ""),
        ("My words, 2024\nExported;today\n\nWord form;Base form\ndrónokat;DRÓN\n", ""),
        ("form\tlemma\tstem\ndrónokat\tDRÓN\tdr\nform\tlemma\tstem\n", ""),
        ("FORM,LEMMA,UPOS,XPOS\ndrónokat,DRÓN,NOUN,[/N][Acc]\n", "NOUN [/N][Acc]"),
    ],
)
def test_columns_go_by_their_names(tmp_path, text, tags):
    [(form, entry)] = read_entries(saved(tmp_path, text))
    assert (form, entry.lemma, entry.tags) == ("drónokat", "DRÓN", tags)


@pytest.mark.parametrize("header", ["lemma,inflection", "form,tags", "original,lemma"])
def test_half_a_header_is_refused(tmp_path, header):
    with pytest.raises(InputError, match="line 1: a header must name"):
        Table.read(saved(tmp_path, f"{header}\na,b\n"))


@pytest.mark.parametrize("row", ["words,word", "lemmata,lemma", "Stem,stem", "Wörter,Wort"])
def test_a_word_that_also_names_a_column_is_an_entry(tmp_path, row):
    assert list(Table.read(saved(tmp_path, row)).by_form) == [row.split(",")[0]]


NOUN, VERB = make_tag("NOUN", "[/N][Acc]", "Case=Acc"), make_tag("VERB", "VVFIN", "")


@pytest.mark.parametrize("tags", ["noun", "Noun case=acc", "[/n][ACC]", "NOUN"])
def test_tags_match_in_any_case(tags):
    [entry] = Table.of_entries([("őzet", "őz", tags)]).resolved([NOUN, VERB]).entries("őzet")
    assert entry.matches(NOUN)
    assert not entry.matches(VERB)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("a,b\n\nc,d,12\n", "line 3: no tag of the model matches '12'"),
        ("a,b,VERB Case=Acc\n", "line 1: no tag of the model matches"),
        ("a,b,noun\na,b,NOUN\na,c,NOUN\n", "line 3: 'a' has another lemma in .*line 1"),
    ],
)
def test_an_entry_that_can_never_apply_names_its_row(tmp_path, text, problem):
    with pytest.raises(InputError, match=problem):
        Table.read(saved(tmp_path, text)).resolved([NOUN, VERB])


def test_a_lexicon_for_several_models():
    lexicon = Table.of_entries([("a", "b", "noun"), ("c", "d", "vvfin")])
    assert list(lexicon.resolved([NOUN], strict=False).by_form) == ["a"]
    with pytest.raises(InputError, match=r"lexicon\[1\]"):
        lexicon.resolved([NOUN])


@pytest.mark.parametrize(
    "text",
    [
        'tag\tform\tlemma\r\n[/N][Acc]\tŐzet\tőz\r\n[Punct]\t"\t"\r\n\t\t\r\n[/V]\tVár\tvár',
        '"Őzet"\t"őz"\t"[/N][Acc]"\n""""\t""""\t"[Punct]"\n\n"Vár"\t"vár"\t"[/V]"\n',
        'Őzet\t[/N][Acc]\tőz\n"\t[Punct]\t"\n\nVár\t[/V]\tvár\n',
        'word\tpos\tlemma\nŐzet\t[/N][Acc]\tőz\n"\t[Punct]\t"\n\nVár\t[/V]\tvár\n',
        'word;pos;lemma\nŐzet;[/N][Acc];őz\n"""";[Punct];""""\n;;\nVár;[/V];vár\n',
        "My corpus\t\t\n\n" + VERTICAL,
        "My corpus\nToken\tLemma\temMorph\n" + VERTICAL,
        "Szöveg\tLemma\tElemzés\n" + VERTICAL,
    ],
)
def test_vertical_corpora_from_spreadsheets(tmp_path, text):
    assert GoldCorpus.read([saved(tmp_path, text)]) == GoldCorpus.read([saved(tmp_path, VERTICAL)])


def test_a_header_may_name_several_columns_of_tags(tmp_path):
    text = "n\tword\tfeats\tlemma\tpos\ttag\n1\tŐzet\tCase=Acc\tőz\tNOUN\t[/N][Acc]\n"
    assert GoldCorpus.read([saved(tmp_path, text)]).sentences == [[("Őzet", "őz", NOUN)]]


@pytest.mark.parametrize("text", ["NOUN\tŐzet\tőz\nVERB\tlát\tlát\n", "Őzet\tNOUN\tO\n"])
def test_an_unclear_order_of_columns_is_refused(tmp_path, text):
    with pytest.raises(InputError, match="line 1: it is not clear which column is the lemma"):
        GoldCorpus.read([saved(tmp_path, text)])


@pytest.mark.parametrize("encoding", ["cp1250", "utf-16"])
def test_another_encoding_is_refused_until_it_is_named(cli, hmm_model, tmp_path, encoding):
    analyze = ("analyze", "--model", hmm_model)
    text, table = (
        saved(tmp_path, "Őzet lát.", encoding),
        saved(tmp_path, "őzet;őz", encoding, "t.csv"),
    )
    assert "--encoding" in cli(*analyze, text).refusal()
    assert "--encoding" in cli(*analyze, "--text", "a", "--lexicon", table).refusal()
    both = cli(*analyze, text, "--lexicon", table, "--encoding", encoding).out
    assert "1\tŐzet\tőz\t" in both
    utf8 = saved(tmp_path, "Őzet lát.", name="b.txt")
    assert cli(*analyze, utf8, "--lexicon", table, "--table-encoding", encoding).out == both

    corpus = saved(tmp_path, VERTICAL, encoding, "c.vert")
    options = ["--engine", "hmm", "--language", "hu", "--out", tmp_path / "m", "--dev", corpus]
    assert cli("train", "--train", corpus, *options, "--encoding", encoding).status == 0
    assert "no text encoding 'hex'" in cli(*analyze, text, "--encoding", "hex").refusal()
