"""Files as people save them give what clean ones give."""

import unicodedata

import pytest

from lemmata import InputError
from lemmata.formats.gold import GoldCorpus
from lemmata.formats.table import Table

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
    with pytest.raises(InputError, match="line 3: expected form, lemma"):
        Table.read(saved(tmp_path, 'a,b\nc,d\n"e,f\n'))


@pytest.mark.parametrize(
    "text",
    [
        'tag\tform\tlemma\r\n[/N][Acc]\tŐzet\tőz\r\n[Punct]\t"\t"\r\n\t\t\r\n[/V]\tVár\tvár',
        '"Őzet"\t"őz"\t"[/N][Acc]"\n""""\t""""\t"[Punct]"\n\n"Vár"\t"vár"\t"[/V]"\n',
    ],
)
def test_vertical_corpora_from_spreadsheets(tmp_path, text):
    assert GoldCorpus.read([saved(tmp_path, text)]) == GoldCorpus.read([saved(tmp_path, VERTICAL)])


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
