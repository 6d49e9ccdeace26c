"""What `lemmata train` and `prepare` do around the engines: corpora, folders and scores."""

import gzip
import json
import os
import shutil
import subprocess
import sys
import threading

import pytest
import toy
from conftest import TINY_RECIPE, crf_table

import lemmata
from lemmata import errors
from lemmata.formats.reader import read_corpus
from lemmata.formats.synthetic import SyntheticCorpus
from lemmata.training import driver
from lemmata.training.corpora import HeldOut
from lemmata.workspace import claim, new_folder

HMM = ("train", "--engine", "hmm")
SPLITS = {
    "train": toy.hungarian(60, 1),
    "dev": [[toy.noun("zongora", "Nom"), *words] for words in toy.hungarian(10, 2)],
    "test": [[toy.noun("szalag", "Nom"), *words] for words in toy.hungarian(10, 3)],
}
N_WORDS = {split: sum(map(len, sentences)) for split, sentences in SPLITS.items()}


@pytest.fixture
def ud(tmp_path):
    folder = tmp_path / "UD_Hungarian-Toy"
    (folder / "not-to-release").mkdir(parents=True)
    for split, sentences in SPLITS.items():
        (folder / f"hu_toy-ud-{split}.conllu").write_text(toy.conllu(sentences), "utf-8")
    (folder / "not-to-release" / "source.conllu").write_text(toy.conllu(SPLITS["test"]), "utf-8")
    (folder / "LICENSE.txt").write_text("CC BY-SA 4.0\n")
    return folder


@pytest.fixture
def quick(tmp_path):
    """The options of a short training of both networks."""
    recipe = TINY_RECIPE.replace('engine = "seq2seq"', "").replace("epochs = 36", "epochs = 1")
    (tmp_path / "quick.toml").write_text(recipe + crf_table(epochs=1))
    return "--recipe", tmp_path / "quick.toml", "--threads", 1


def card_of(model):
    return json.loads((model / "model.json").read_text())


def assert_held_out(model):
    card = card_of(model)
    assert card["training_words"] == N_WORDS["train"]
    assert card["scores"]["hmm"]["dev"]["all"]["words"] == N_WORDS["dev"]
    words = lemmata.load(model).analyze_tokens([["zongora", "szalag", "kutya"]]).words
    assert [word.known for word in words] == [False, False, True]


@pytest.mark.parametrize("dev", [None, ".", "hu_toy-ud-dev.conllu"])
def test_a_ud_folder_is_enough(cli, ud, tmp_path, dev):
    options = ["--dev", ud / dev] if dev else []
    assert cli(*HMM, "--train", ud, *options, "--out", tmp_path / "m").status == 0
    assert card_of(tmp_path / "m")["language"] == "hu"
    assert_held_out(tmp_path / "m")


def test_a_treebank_with_plain_names_and_one_without_a_train_file(cli, ud, tmp_path):
    for split in SPLITS:
        (ud / f"hu_toy-ud-{split}.conllu").rename(ud / f"{split}.conllu")
    assert cli(*HMM, "--train", ud, "--out", tmp_path / "m").status == 0
    assert card_of(tmp_path / "m")["language"] == "und"
    assert_held_out(tmp_path / "m")
    shutil.rmtree(ud / "not-to-release")
    (ud / "train.conllu").unlink()
    assert "no train file" in cli(*HMM, "--train", ud, "--out", tmp_path / "n").refusal()


@pytest.mark.parametrize("way", ["itself", "symlink", "copy", "compressed", "joined"])
def test_the_dev_set_is_never_trained_on(cli, ud, tmp_path, way):
    train, dev = (ud / f"hu_toy-ud-{split}.conllu" for split in ("train", "dev"))
    other = tmp_path / "other.conllu"
    if way == "itself":
        other = dev
    elif way == "symlink":
        other.symlink_to(dev)
    elif way == "copy":
        other.write_bytes(dev.read_bytes().replace(b"\n", b"\r\n"))
    elif way == "compressed":
        (other := tmp_path / "other.conllu.gz").write_bytes(gzip.compress(dev.read_bytes()))
    else:
        other.write_bytes(dev.read_bytes() + train.read_bytes())
    files = [other] if way == "joined" else [train, other]
    options = ["--language", "hu", "--dev", dev, "--out", tmp_path / "m"]
    assert cli(*HMM, "--train", *files, *options).status == 0
    assert_held_out(tmp_path / "m")


def test_training_data_is_never_scored(cli, ud, tmp_path):
    train = ud / "hu_toy-ud-train.conllu"
    result = cli(*HMM, "--train", train, "--dev", train, "--out", tmp_path / "m")
    assert (result.status, result.out, card_of(tmp_path / "m")["scores"]) == (0, "", {})
    assert "nothing is tuned or scored" in result.err


def test_synthetic_data_loses_the_dev_set_but_not_a_short_sentence_that_recurs(ud, tmp_path):
    short = [toy.noun("alma", "Nom")]
    (tmp_path / "a.conllu").write_text(toy.conllu([*SPLITS["dev"], short]), "utf-8")
    (tmp_path / "b.conllu").write_text(toy.conllu([short, *SPLITS["dev"]]), "utf-8")
    held_out = HeldOut(read_corpus([tmp_path / "a.conllu"]))
    kept = SyntheticCorpus(tmp_path / "b.conllu", held_out.removed_from).sentences()
    assert [[word.form for word in words] for words in kept] == [["alma"]]


def test_dev_may_be_a_pipe_and_a_table_may_not(cli, ud, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    text = toy.conllu(SPLITS["dev"])
    threading.Thread(target=pipe.write_text, args=(text, "utf-8"), daemon=True).start()
    assert cli(*HMM, "--train", ud, "--dev", pipe, "--out", tmp_path / "m").status == 0
    assert_held_out(tmp_path / "m")
    refused = cli(*HMM, "--train", ud, "--analyser", pipe, "--out", tmp_path / "n")
    assert "cannot be a pipe" in refused.refusal()


def test_scores_from_raw_text_come_where_the_corpus_has_it(cli, ud, tmp_path):
    assert "raw text" not in cli(*HMM, "--train", ud, "--out", tmp_path / "m").out
    dev = ud / "hu_toy-ud-dev.conllu"
    texts = (" ".join(word[0] for word in words).replace(" .", ".") for words in SPLITS["dev"])
    blocks = (f"# text = {t}\n{toy.conllu([s])}" for t, s in zip(texts, SPLITS["dev"], strict=True))
    dev.write_text("".join(blocks), "utf-8")
    assert "hmm on dev, from raw text" in cli(*HMM, "--train", ud, "--out", tmp_path / "n").out
    report = cli("evaluate", dev, "--model", tmp_path / "n", "--from", "text", "--json").out
    assert card_of(tmp_path / "n")["scores"]["hmm"]["dev_from_text"] == json.loads(report)["f1"]


def test_every_engine_takes_an_analyser_but_not_vectors(cli, ud, tmp_path):
    (table := tmp_path / "a.tsv").write_text("lovot\tló\tNOUN\n", "utf-8")
    assert cli(*HMM, "--train", ud, "--analyser", table, "--out", tmp_path / "m").status == 0
    refused = cli(*HMM, "--train", ud, "--vectors", table, "--out", tmp_path / "n")
    assert "takes no --vectors" in refused.refusal()


def test_the_default_engine_is_the_best_on_dev(cli, ud, quick, tmp_path, monkeypatch):
    score = driver.score_sentences

    def favouring_crf(analyzer, *arguments, **options):
        report = score(analyzer, *arguments, **options)
        report["scores"]["all"]["All"] = {"hybrid": 90, "crf": 91, "seq2seq": 90}[analyzer.engine]
        return report

    monkeypatch.setattr(driver, "score_sentences", favouring_crf)
    result = cli("train", "--train", ud, *quick, "--out", tmp_path / "m")
    assert "seq2seq (2 of 2)" in result.err
    assert "<00:00" in result.err  # the time left
    assert card_of(tmp_path / "m")["engines"] == ["crf", "hybrid", "seq2seq"]
    assert lemmata.load(tmp_path / "m").engine == "crf"
    assert not (tmp_path / "m.checkpoints").exists()


def test_crf_trains_where_opennmt_cannot(cli, ud, quick, tmp_path, monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda module: module != "onmt")
    monkeypatch.setitem(sys.modules, "onmt", None)
    command = ["train", "--train", ud, *quick, "--out", tmp_path / "m"]
    assert "Python 3.11" in cli(*command, "--engine", "hybrid").refusal()
    assert cli(*command).status == 0
    assert card_of(tmp_path / "m")["engines"] == ["crf"]


def test_an_empty_folder_is_filled_and_never_replaced(cli, ud, quick, tmp_path, monkeypatch):
    """It may be a mount point, or the working directory."""
    (out := tmp_path / "volume" / "m").mkdir(parents=True)
    (out / "lost+found").mkdir()
    before = [out.stat().st_ino, out.parent.stat().st_mtime_ns]
    monkeypatch.chdir(out)
    assert cli("train", "--engine", "crf", "--train", ud, *quick, "--out", ".").status == 0
    assert [out.stat().st_ino, out.parent.stat().st_mtime_ns] == before
    assert not list(out.glob(".*"))
    assert lemmata.load(".").engine == "crf"


def test_a_folder_that_cannot_be_written_costs_no_training(cli, ud, tmp_path):
    result = cli("train", "--train", ud, "--out", ud / "LICENSE.txt" / "m")
    assert "LICENSE.txt" in result.refusal()
    assert "training crf" not in result.err


def test_other_files_among_the_checkpoints_stay(cli, ud, quick, tmp_path, monkeypatch):
    write, kept = driver.write_folder, tmp_path / "m.checkpoints" / "best.pt"
    monkeypatch.setattr(driver, "write_folder", lambda *given: kept.touch() or write(*given))
    options = ["--engine", "crf", "--train", ud, *quick]
    assert cli("train", *options, "--out", tmp_path / "m").status == 0
    assert list(kept.parent.iterdir()) == [kept]


KILLED = """
import os, pathlib, sys
from lemmata.workspace import new_folder
with new_folder(pathlib.Path(sys.argv[1]), "card") as draft:
    (draft / "half").touch()
    os._exit(0)
"""


@pytest.mark.parametrize("exists", [False, True])
def test_a_killed_runs_draft_is_cleared_and_a_running_ones_is_not(tmp_path, exists):
    out = tmp_path / "m"
    if exists:
        out.mkdir()
    subprocess.run([sys.executable, "-c", KILLED, out], check=True)
    assert list(tmp_path.rglob("half"))
    with new_folder(out, "card") as draft:
        (draft / "card").touch()
        with pytest.raises(lemmata.InputError, match="in use"), new_folder(out, "card"):
            pass
    assert sorted(tmp_path.rglob("*")) == [out, out / "card"]


@pytest.mark.parametrize(
    "record", [b"[1]", b"null", b'{"name": "x"}', b"\xff", b"[" * 10**5], ids=range(5)
)
def test_a_foreign_job_file_is_refused_and_left_alone(tmp_path, record):
    (tmp_path / "job.json").write_bytes(record)
    with pytest.raises(lemmata.InputError, match="another job's"), claim(tmp_path, {"seed": 1}):
        pass
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [record]


def test_opennmt_trains_and_translates_prepared_files(cli, ud, quick, tmp_path):
    for device, ranks in (("cuda", "[0]"), ("cpu", "[]")):
        out = tmp_path / device
        assert (
            cli("prepare", "--train", ud, *quick[:2], "--device", device, "--out", out).status == 0
        )
        assert f"gpu_ranks: {ranks}\n" in (out / "opennmt.yaml").read_text()
    for command in (
        "train -config opennmt.yaml -train_steps 1 -num_workers 0 -bucket_size 64",
        "translate -model checkpoint_step_1.pt -src dev.src -output dev.out -max_length 2",
    ):
        subprocess.run([sys.executable, "run.py", *command.split()], cwd=out, check=True)
    assert (out / "dev.out").read_text("utf-8").count("\n") == N_WORDS["dev"]
