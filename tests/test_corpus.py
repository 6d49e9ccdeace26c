import gzip
import lzma
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lemmata import InputError
from lemmata.formats.gold import GoldCorpus
from lemmata.formats.reader import read_corpus
from lemmata.formats.tags import brackets, make_tag, target_symbols

CONLLU = """# newdoc id = d1
# text = Vá ao mar
1\tVá\tir\tVERB\t_\tNumber=Sing|Mood=Imp\t0\troot\t_\t_
2-3\tao\t_\t_\t_\t_\t_\t_\t_\tNote=kept
2\ta\ta\tADP\t_\t_\t4\tcase\t_\t_
3\to\to\tDET\t_\t_\t4\tdet\t_\t_
3.1\tx\tx\tX\t_\t_\t_\t_\t1:dep\t_
4\tmar\tmar\tNOUN\t_\t_\t1\tobl\t_\tSpaceAfter=No

"""
PLUS = """# global.columns = FORM LEMMA UPOS XPOS FEATS NE
# a comment
#nyár\t#nyár\tPROPN\t[/N][Nom]\tCase=Nom\tB-MISC
#\t#\tPUNCT\t[Punct]\t_\tO

"""


def read(tmp_path, name, content):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_corpus([path]))


def test_ranges_and_empty_nodes_are_not_words(tmp_path):
    [sentence] = read(tmp_path, "a.conllu", CONLLU)
    assert sentence.forms == ["Vá", "a", "o", "mar"]
    assert [token.form for token in sentence.tokens()] == ["Vá", "ao", "mar"]
    assert sentence.analyses[0] == ("ir", ("VERB", "_", "Mood=Imp|Number=Sing"))


@pytest.mark.parametrize("name", ["a.conllup", "a.txt"])
def test_hashtags_are_words_in_conllu_plus(tmp_path, name):
    [sentence] = read(tmp_path, name, PLUS)
    assert sentence.forms == ["#nyár", "#"]
    assert sentence.comments[1:] == ["# a comment"]


def test_vertical_with_header_and_markup(tmp_path):
    text = (
        "form\tlemma\ttag\n<s>\nházat\tház\t[/N][Acc]\n#ok\t#ok\t[/N]\n</s>\n<s>\n<\t<\t[P]\n</s>"
    )
    assert [s.forms for s in read(tmp_path, "a.vert", text)] == [["házat", "#ok"], ["<"]]


def test_word_tag_lines(tmp_path):
    first, second = read(tmp_path, "a.txt", "<s> O_DA snake_case_CN ._PNT </s>\nSim_ADV\n")
    assert first.forms == ["O", "snake_case", "."]
    assert second.analyses == [("_", ("_", "ADV", "_"))]


def test_folders_and_compressed_files(tmp_path):
    (tmp_path / "inner").mkdir()
    (tmp_path / "b.conllu.gz").write_bytes(gzip.compress(CONLLU.encode()))
    (tmp_path / "inner" / "c.conllup.xz").write_bytes(lzma.compress(PLUS.encode()))
    (tmp_path / "LICENSE.txt").write_text("Not a corpus.")
    assert [s.forms[0] for s in read_corpus([tmp_path])] == ["Vá", "#nyár"]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CONLLU,
        CONLLU.replace("\n", "\r\n"),
        CONLLU.replace("\n", "\r"),
        CONLLU.rstrip(),
        CONLLU.replace("\n", " \t\n"),
        "\n\n" + CONLLU + "\n\n",
        unicodedata.normalize("NFD", CONLLU),
    ],
)
def test_a_file_as_people_save_it(tmp_path, saved):
    (tmp_path / "clean.conllu").write_bytes(CONLLU.encode())
    (tmp_path / "saved.conllu").write_bytes(saved.encode())
    assert GoldCorpus.read([tmp_path / "saved.conllu"]) == GoldCorpus.read(
        [tmp_path / "clean.conllu"]
    )


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (CONLLU.replace("\tdet\t_", ""), "line 6: expected 10 tab-separated columns"),
        (CONLLU.replace("4\tmar", "7\tmar"), "line 8: expected ID 4"),
        (CONLLU.replace("\tmar\tmar", "\t\tmar"), "line 8: FORM is empty"),
        (CONLLU.replace("2-3", "2-9"), "line 9: the sentence ends before"),
        (CONLLU.replace("2-3", "1-2"), "line 4: expected a range"),
        (CONLLU.encode("latin-1"), "line 2: not UTF-8"),
        (CONLLU.encode("utf-16"), "line 1: not UTF-8"),
    ],
)
def test_an_error_names_file_and_line(tmp_path, content, problem):
    with pytest.raises(InputError, match=f"a.conllu, {problem}"):
        read(tmp_path, "a.conllu", content)


def test_a_truncated_archive_is_an_error(tmp_path):
    with pytest.raises(InputError, match="cannot read"):
        read(tmp_path, "a.conllu.xz", lzma.compress(CONLLU.encode())[:-20])


@pytest.mark.parametrize(
    ("tag", "expected"),
    [
        (("NOUN", "[/N][Pl][Acc]", "Case=Acc"), ("[/N]", "[Pl]", "[Acc]")),
        (("ADJ", "[/Adj][]", "_"), ("[/Adj]", "[]")),
        (("ADJ", "ADJA", "Number=Sing|Case=Acc"), ("[ADJA]", "[Case=Acc]", "[Number=Sing]")),
        (("NOUN", "_", "Number[psor]=Sing"), ("[NOUN]", "[Number[psor]=Sing]")),
        (("_", "[NOUN][Number[psor]=Sing]", "_"), ("[NOUN]", "[Number[psor]=Sing]")),
        (("X", "[/N]Nom]", "_"), ("[[/N]Nom]]",)),
    ],
)
def test_brackets(tag, expected):
    assert brackets(make_tag(*tag)) == expected


TAGS = st.builds(
    make_tag,
    st.sampled_from(["_", "ADV", "NOUN"]),
    st.sampled_from(["_", "ADV", "[ADV]", "[/N]", "[/N][NOUN]", "a b", "a_b"]),
    st.sampled_from(["_", "A=1", "A=2", "A=1|B=1", "B=1"]),
)


@given(st.lists(TAGS, unique=True, min_size=10))
def test_every_tag_has_its_own_target(tags):
    assert len(set(target_symbols(tags))) == len(tags)
