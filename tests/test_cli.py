import gzip
import json
import subprocess
import sys

import conllu
import pytest
import torch
from test_corpus import CONLLU, PLUS

from lemmata import errors

SENTENCE = "Néhány pillanat múltán hangot hallott az ember."


def test_the_main_job(cli):
    [sentence] = conllu.parse(cli("analyze", "--text", SENTENCE).out)
    assert sentence.metadata["text"] == SENTENCE
    assert [token["lemma"] for token in sentence][3:] == ["hang", "hall", "az", "ember", "."]
    assert (sentence[3]["xpos"], sentence[3]["feats"]["Case"]) == ("[/N][Acc]", "Acc")
    assert sentence[6]["misc"] == {"SpaceAfter": "No"}


def test_a_terminal_gets_an_aligned_table_without_control_characters(cli, hmm_model, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    lines = cli("analyze", "--model", hmm_model, "--text", "A kutya \x1b lát").out.splitlines()
    assert lines[0].split() == ["FORM", "LEMMA", "UPOS", "TAGS", "CONFIDENCE"]
    assert {line.index("[") for line in lines[1:5]} == {lines[0].index("TAGS")}
    assert lines[3].startswith("\\x1b")


def test_annotating_keeps_comments_ranges_and_other_columns(cli, pt_model, tmp_path):
    original = CONLLU + "# a last comment\n\n"
    (tmp_path / "a.conllu").write_text(original, "utf-8")
    annotated = cli("analyze", tmp_path / "a.conllu", "--model", pt_model).out
    for before, after in zip(original.split("\n"), annotated.split("\n"), strict=True):
        old, new = before.split("\t"), after.split("\t")
        assert (old[:2], old[6:]) == (new[:2], new[6:]) if old[0].isdigit() else old == new
    assert "3\to\to\tDET\t_\tGender=Masc|Number=Sing\t4" in annotated


def test_conllu_plus_keeps_its_columns_and_gains_those_it_lacks(cli, hmm_model, tmp_path):
    (tmp_path / "a.conllup").write_text(PLUS, "utf-8")
    lines = cli("analyze", tmp_path / "a.conllup", "--model", hmm_model).out.splitlines()
    assert lines[:2] == PLUS.splitlines()[:2]
    assert lines[2].startswith("#nyár\t")
    assert lines[2].endswith("\tB-MISC")
    (tmp_path / "b.conllup").write_text("# global.columns = FORM NE\nhangot\tO\n")
    assert cli("analyze", tmp_path / "b.conllup", "--model", hmm_model).out == (
        "# global.columns = FORM NE LEMMA UPOS XPOS FEATS\n"
        "hangot\tO\thang\tNOUN\t[/N][Acc]\tCase=Acc|Number=Sing\n\n"
    )


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("text", ["A hang .", "A kutya lát ."]),
        ("lines", ["A hang . A", "kutya lát ."]),
        ("tokens", ["A hang. A", "kutya lát."]),
    ],
)
def test_input_layouts_keep_offsets(cli, hmm_model, tmp_path, source, expected):
    text = "A hang. A\r\nkutya  lát."
    (tmp_path / "a.gz").write_bytes(gzip.compress(text.encode()))
    out = cli(
        "analyze", tmp_path / "a.gz", "--model", hmm_model, "--from", source, "--to", "jsonl"
    ).out
    sentences = [json.loads(line)["words"] for line in out.splitlines()]
    assert [" ".join(word["form"] for word in words) for words in sentences] == expected
    assert all(text[w["start"] : w["end"]] == w["form"] for words in sentences for w in words)


def test_vertical_output(cli, hmm_model):
    out = cli("analyze", "--model", hmm_model, "--text", "hangot", "--to", "vertical").out
    assert out == "hangot\thang\t[/N][Acc]\n\n"


def test_output_begins_before_the_input_ends_and_a_closed_pipe_is_quiet(spawn, hmm_model):
    endless = "while True: print('A kutya lát hangot.')"
    with subprocess.Popen([sys.executable, "-c", endless], stdout=-1, stderr=-3) as source:
        process = spawn(
            "lemmata", "analyze", "--model", hmm_model, stdin=source.stdout, stdout=-1, stderr=-1
        )
        assert process.stdout.readline() == "# newdoc\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 0)
        source.kill()


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (["--model", "xx", "--text", "a"], "no model 'xx'"),
        (["--engine", "hmm", "--text", "a"], "no engine 'hmm'"),
        (["--threads", "0", "--text", "a"], "threads must be"),
        (["missing.txt"], "cannot read missing.txt"),
        (["--from", "conllu", "--text", "1\ta\tb\tc"], "line 1: expected 10"),
    ],
)
def test_a_mistake_gets_one_line(cli, arguments, problem):
    result = cli("analyze", *arguments)
    assert problem in result.refusal()
    assert len(result.err.splitlines()) == 1


@pytest.mark.skipif(torch.cuda.is_available(), reason="has a GPU")
def test_cuda_without_a_gpu(cli):
    assert "no CUDA GPU" in cli("analyze", "--device", "cuda", "--text", "a").refusal()


def test_a_missing_extra_names_the_install_command(cli, data, tmp_path, monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda _: None)
    result = cli(
        "train", "--language", "hu", "--train", data / "dev.conllu", "--out", tmp_path / "m"
    )
    assert 'pip install ".[train]"' in result.refusal()


def test_models(cli):
    assert "CC BY-SA 4.0" in cli("models").out
    first = json.loads(cli("models", "--json").out)[0]
    assert (first["name"], first["engines"][0]) == ("hu", "hybrid")


@pytest.mark.parametrize("to", ["conllu", "jsonl"])
def test_a_large_file_gives_the_same_on_two_cores(tmp_path, to):
    text = "".join(f"{number} {SENTENCE} " for number in range(4500))
    (tmp_path / "a.txt").write_text(text, "utf-8")
    command = [sys.executable, "-m", "lemmata", "analyze", tmp_path / "a.txt", "--to", to]
    one, two = (subprocess.check_output([*command, "--device=cpu", "--threads", n]) for n in "12")
    assert one == two
    assert one.count(b"[/N][Acc]") >= 4500


def test_an_unforeseen_error_is_one_line_too(cli, monkeypatch):
    monkeypatch.setattr("lemmata.cli.models.bundled_names", lambda: {}["a\nb"])
    status, _, err = cli("models")
    assert (status, len(err.splitlines())) == (70, 1)
