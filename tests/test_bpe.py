import subprocess
import sys

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from lemmata.bpe.lines import LineMaker
from lemmata.bpe.vocabulary import UNK, Vocabulary
from lemmata.document import Tag

TAGS = [Tag("NOUN", "[/N][Nom]", "_"), Tag("X", "[]", "_")]


@pytest.fixture(scope="module")
def vocabulary():
    counts = dict.fromkeys(["hang", "hangot", "[Beg]", "[/N]", "[]", "<s>", "a b", "x\u2581y"], 50)
    return Vocabulary.train(counts, TAGS, 400)


@given(st.text(st.characters(exclude_categories=())))
@example("[Beg]")
@example("[/N]")
@example("[]")
@example("</s> <0x41> <unk>")
@example(" \u2581\u2581a\0\ud800\n")
def test_any_string_round_trips_as_text(vocabulary, text):
    ids = vocabulary.encode(text)
    assert vocabulary.decode(ids) == text
    assert all(UNK + 3 < piece < vocabulary.n_pieces for piece in ids)
    assert len(vocabulary.line(ids).split()) == len(ids)


def test_lines_stay_short_however_long_a_token_is(vocabulary):
    lines = LineMaker(vocabulary, window=5, context_pieces=3)
    form = "qx" * 25_000
    assert len(lines.context(form)) == 3
    assert len(lines.target(form, form, TAGS[0])) < 80


def test_prepare_writes_table_1(cli, tmp_path):
    words = "Néhány pillanat múltán hangot hallott az ember , amely a táblák mögül".split()
    rows = [f"{word}\t{word}\t[/X]\n" for word in words]
    rows[3] = "hangot\thang\t[/N][Acc]\n"
    (tmp_path / "a.tsv").write_text("".join(rows), "utf-8")
    assert cli("prepare", "--train", tmp_path / "a.tsv", "--out", tmp_path / "out").status == 0

    def words_of(name):
        lines = (tmp_path / "out" / name).read_text("utf-8").splitlines()
        return [
            line.replace(" ", "").replace("[", " [").replace("▁", " ").split() for line in lines
        ]

    sources = words_of("train.src")
    assert sources[0] == ["[Beg]", "Néhány", "[End]", *words[1:6]]
    assert sources[6] == [*words[1:6], "[Beg]", "ember", "[End]", *words[7:12]]
    assert words_of("train.tgt")[3] == ["hang", "[/N]", "[Acc]"]


def test_opennmt_trains_on_what_prepare_writes(cli, data, tmp_path):
    corpora = ["--train", data / "train.conllu", "--dev", data / "dev.conllu"]
    options = ["--recipe", data / "tiny.toml", "--out", tmp_path / "out"]
    assert cli("prepare", *corpora, *options).status == 0
    command = "-m onmt.bin.train -config opennmt.yaml -train_steps 2 -num_workers 0 -bucket_size 64"
    subprocess.run([sys.executable, *command.split()], cwd=tmp_path / "out", check=True)
    assert (tmp_path / "out" / "checkpoint_step_2.pt").exists()
