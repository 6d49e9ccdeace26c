"""A model's dictionary, made from a table or from Hunspell's files."""

import pytest
import toy
from hypothesis import given
from hypothesis import strategies as st

import lemmata
from lemmata.formats.table import Entry
from lemmata.lemmas.dictionary import Dictionary
from lemmata.lemmas.folding import Folding
from lemmata.lemmas.train.hunspell import add_hunspell
from lemmata.lemmas.train.paradigms import add_table
from lemmata.lemmas.train.records import DictionaryWriter

GERMAN = {"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"}
WORDS = st.text("abeäßÄéİ-", min_size=1, max_size=7)
AFF = """SET UTF-8
NEEDAFFIX u
FORBIDDENWORD w
PFX P Y 1
PFX P 0 meg . ip:PREF
SFX A Y 3
SFX A 0 ot [^a] is:ACC
SFX A a át a is:ACC
SFX A 0 ban [^a] is:INE
SFX D Y 1
SFX D 0 ás/A . ds:Ás_noun
"""
DIC = """7
hang/A\tpo:noun
kalap/A\tpo:noun
kutya/A\tpo:noun
ló\tpo:noun
lov/uA\tst:ló po:noun
ír/DP\tpo:vrb
rossz/w
"""


def dictionary(add, source, plain_letters=()):
    writer = DictionaryWriter(Folding(dict(plain_letters)))
    add(writer, source)
    return Dictionary(writer.to_bytes(), writer.fold)


def lemmas(found, form):
    return {reading.lemma for reading in found.readings(form)}


@pytest.fixture
def dic(tmp_path):
    (tmp_path / "xx.aff").write_text(AFF, "utf-8")
    (tmp_path / "xx.dic").write_text(DIC, "utf-8")
    return tmp_path / "xx.dic"


@given(st.sets(st.tuples(WORDS, WORDS), max_size=30), WORDS)
def test_a_table_gives_back_its_rows_and_no_others(rows, other):
    entries = [(form, Entry(lemma, "NOUN", frozenset(["NOUN"]))) for form, lemma in rows]
    found = dictionary(add_table, entries, GERMAN)
    for form in {other, *(form for form, _ in rows)}:
        own = {(r.spelling, r.lemma) for r in found.variants(form) if r.spelling == form}
        assert own == {row for row in rows if row[0] == form}


@given(WORDS, WORDS)
def test_folding_goes_letter_by_letter(stem, ending):
    fold = Folding(GERMAN)
    assert fold(stem + ending) == fold(stem) + fold(ending) == fold(fold(stem + ending))


@given(st.text(max_size=80))
def test_any_text_can_be_looked_up(text):
    found = dictionary(add_table, [("ab", Entry("a", "", frozenset()))])
    assert bool(found.variants(text)) == (found.fold(text) == "ab")
    assert found.log_frequency(text) == 0


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("hangot", {"hang"}),
        ("kutyát", {"kutya"}),
        ("lovot", {"ló"}),
        ("megírásban", {"ír", "megír", "írás", "megírás"}),  # the corpus says which is meant
        ("kutyaot", set()),
        ("meghang", set()),
        ("lov", set()),
        ("rossz", set()),
    ],
)
def test_hunspells_rules_hold(dic, form, expected):
    assert lemmas(dictionary(add_hunspell, dic), form) == expected


@pytest.mark.parametrize(
    ("aff", "words"),
    [
        ("SET ISO8859-2\nFLAG long\nSFX Aa Y 1\nSFX Aa 0 ök .\n", "1\nkő/AaBb\n"),
        ("SET ISO8859-2\nFLAG num\nSFX 12 Y 1\nSFX 12 0 ök\n", "1\r\nkő/3,12\r\n"),
        ("SET ISO8859-2\nAF 1\nAF é # 1\nAM 1\nAM is:PL\nSFX é Y 1\nSFX é 0 ök . 1\n", "1\nkő/1\n"),
    ],
)
def test_flags_aliases_and_encodings(tmp_path, aff, words):
    (tmp_path / "a.aff").write_bytes(aff.encode("iso8859-2"))
    (tmp_path / "a.dic").write_bytes(words.encode("iso8859-2"))
    assert "kő" in lemmas(dictionary(add_hunspell, tmp_path / "a.dic"), "kőök")


@pytest.mark.parametrize(
    ("aff", "message"),
    [(None, r"cannot read .*xx\.aff"), ("SET UTF-8\nSFX A Y many\n", r"xx\.aff, line 2")],
)
def test_a_bad_affix_file_is_named(dic, aff, message):
    path = dic.with_suffix(".aff")
    path.write_text(aff) if aff else path.unlink()
    with pytest.raises(lemmata.InputError, match=message):
        dictionary(add_hunspell, dic)


@given(st.data())
def test_damaged_hunspell_files_give_a_dictionary_or_one_line(tmp_path_factory, data):
    folder = tmp_path_factory.mktemp("hunspell")
    for name, text in {"xx.aff": AFF.encode(), "xx.dic": DIC.encode()}.items():
        start = data.draw(st.integers(0, len(text)))
        after = start + data.draw(st.integers(0, 12))
        (folder / name).write_bytes(text[:start] + data.draw(st.binary(max_size=4)) + text[after:])
    try:
        assert lemmas(dictionary(add_hunspell, folder / "xx.dic"), "hangot") is not None
    except lemmata.InputError as error:
        assert "xx." in str(error) and "\n" not in str(error)


@pytest.mark.parametrize("kind", ["table", "hunspell"])
@pytest.mark.parametrize("engine", ["hmm", "crf"])
def test_train_keeps_the_dictionary_for_every_engine(data, cli, dic, tmp_path, kind, engine):
    from conftest import crf_table

    rows = [toy.noun(lemma, case)[:2] for lemma in toy.NOUNS for case in ("Nom", "Acc", "Ine")]
    table = tmp_path / "table.tsv"
    table.write_text(
        "".join(f"{f}\t{lemma}\tN\n" for f, lemma in [*rows, ("lovot", "ló")]), "utf-8"
    )
    (tmp_path / "r.toml").write_text(f'language = "hu"\n{crf_table(epochs=3)}')
    given = ["--engine", engine, "--recipe", tmp_path / "r.toml", "--train", data / "train.conllu"]
    source = table if kind == "table" else dic
    assert cli("train", *given, "--analyser", source, "--out", tmp_path / "m").status == 0
    source.unlink()
    word = lemmata.load(tmp_path / "m").analyze("A kutya lát lovot.").words[3]
    assert (word.lemma, word.known) == ("ló", False)
