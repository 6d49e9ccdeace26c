import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import toy
from conftest import TINY_RECIPE, crf_table, trained
from hypothesis import given
from hypothesis import strategies as st

import lemmata
from lemmata.crf import cache
from lemmata.crf.labels import Labels
from lemmata.crf.spelling import Spellings, plain
from lemmata.crf.train import loop as training
from lemmata.crf.train.vectors import read_vectors
from lemmata.formats.gold import GoldCorpus
from lemmata.runtime.export import export
from lemmata.runtime.layers import SentenceLstm
from lemmata.runtime.onnx_runner import OnnxRunner

SENTENCES = [[word[0] for word in words] for words in toy.hungarian(30, 7)]
forms = st.text(st.characters(), min_size=1, max_size=50)


def dev_score(model, engine="crf"):
    return json.loads((model / "model.json").read_text())["scores"][engine]["dev"]["all"]["All"]


def analyses(analyzer, sentences=SENTENCES):
    return [(w.lemma, w.upos, w.xpos) for w in analyzer.analyze_tokens(sentences).words]


def test_it_learns_context_and_the_lemmas_of_new_words(crf_model):
    assert dev_score(crf_model) > 99
    words = lemmata.load(crf_model).analyze("A vár vár szalagot a kutyában.").words
    assert [word.upos for word in words[1:3]] == ["NOUN", "VERB"]
    assert (words[3].lemma, words[3].feats["Case"], words[3].known) == ("szalag", "Acc", False)


@pytest.mark.parametrize("labels", ["tags", "features"])
def test_every_restriction_gives_only_tags_of_the_corpus(train_crf, data, labels):
    tags = {tag[:2] for tag in GoldCorpus.read([data / "train.conllu"]).tags()}
    for restriction in ("none", "simple", "kernel", "rules"):
        shared = data / f"{labels}-{restriction in ('kernel', 'rules')}"
        options = (f"{labels}-{restriction}", "--checkpoints", shared)
        model = train_crf(*options, labels=labels, restriction=restriction, logfreq=0.2)
        assert dev_score(model) > 95
        found = analyses(lemmata.load(model), [["lát", "A", "xq", "7", "A", "A"], *SENTENCES])
        assert {analysis[1:] for analysis in found} <= tags
    assert found[0] == ("lát", "VERB", "[/V][Prs.NDef.3Sg]")  # `rules` allows it nothing else


def test_a_category_permits_the_features_that_the_corpus_gives_it(data):
    tags = GoldCorpus.read([data / "train.conllu"]).tags()
    labels = Labels(tags)
    noun, verb = ([tag.upos for tag in tags].index(upos) for upos in ("NOUN", "VERB"))
    case = labels.features[0]
    assert case.permitted[labels.category.values[noun], case.values[noun]]
    assert not case.permitted[labels.category.values[verb], case.values[noun]]


def test_the_papers_parts_train_and_export(train_crf, tmp_path):
    rows = (f"{noun} {n} {n % 3} 0.5 \n" for n, noun in enumerate([*toy.NOUNS, "szalag"]))
    (tmp_path / "a.vec").write_text("13 3\n" + "".join(rows), "utf-8")
    settings = {"characters": "lstm", "hints": False, "max_affixes": 0, "layers": 1}
    model = train_crf("paper-like", "--vectors", tmp_path / "a.vec", **settings)
    assert dev_score(model) > 95
    vectors = np.load(model / "crf" / "weights.npz")["encoder.vectors.weight"]
    assert vectors.shape == (14, 16)


def test_a_bad_vector_names_its_line(tmp_path):
    (tmp_path / "a.vec").write_text("a 1 2\nb 1 x\n")
    with pytest.raises(lemmata.InputError, match="line 2: expected a word and 2 numbers"):
        read_vectors(tmp_path / "a.vec", 4)


def test_a_table_is_kept_in_the_model_or_heeded_at_run_time(train_crf, crf_model, tmp_path):
    (tmp_path / "a.tsv").write_text("lovot\tló\tNOUN [/N][Acc]\n", "utf-8")
    sentence = [["A", "kutya", "lát", "lovot", "."]]
    assert analyses(lemmata.load(crf_model), sentence)[3][0] != "ló"
    kept = lemmata.load(train_crf("with-table", "--analyser", tmp_path / "a.tsv"))
    for analyzer in (kept, lemmata.load(crf_model, analyser=tmp_path / "a.tsv")):
        assert analyses(analyzer, sentence)[3][:2] == ("ló", "NOUN")


def test_a_stopped_run_resumes_to_the_same_weights(train_crf, crf_model, monkeypatch):
    write, saves = training.write_atomically, []

    def interrupted(path, content):
        write(path, content)
        saves.append(path)
        if len(saves) == 30:
            raise OSError("stopped")

    with monkeypatch.context() as patched:
        patched.setattr(training, "_CHECKPOINT_SECONDS", 0)
        patched.setattr(training, "write_atomically", interrupted)
        with pytest.raises(AssertionError):
            train_crf("resumed")
    weights = (model / "crf" / "weights.npz" for model in (train_crf("resumed"), crf_model))
    assert len({path.read_bytes() for path in weights}) == 1


def test_synthetic_words_are_learnt_and_stay_unknown(train_crf, tmp_path):
    sentences = toy.hungarian(60, 5)
    for words in sentences:
        words.insert(-1, ("ottot", "ottot", "ADV", "[/Adv]", "_"))
    (tmp_path / "a.conllu").write_text(toy.conllu(sentences), "utf-8")
    analyzer = lemmata.load(train_crf("student", "--synthetic", tmp_path, gold_epochs=0))
    word = analyzer.analyze("A kutya lát hangot ottot.").words[4]
    assert (word.upos, word.known) == ("ADV", False)


def test_one_command_trains_a_hybrid_with_both_halves(data, seq2seq_model, tmp_path):
    (tmp_path / "a.toml").write_text(TINY_RECIPE.replace('engine = "seq2seq"', "") + crf_table())
    shutil.copytree(data / "checkpoints", tmp_path / "c" / "seq2seq")
    (tmp_path / "c" / "job.json").write_text('{"engine": "hybrid"}')
    corpora = ["--train", data / "train.conllu", "--dev", data / "dev.conllu"]
    options = ["--recipe", tmp_path / "a.toml", "--checkpoints", tmp_path / "c", "--threads", 1]
    model = trained(data, "toy-hybrid", *corpora, *options)
    analyzer = lemmata.load(model)
    assert (analyzer.engine, analyzer.card.engines) == ("hybrid", ["hybrid", "crf", "seq2seq"])
    assert set(analyzer.card.tuning) == {"hybrid", "crf"}
    assert dev_score(model, "hybrid") > 99
    assert lemmata.load(model, decoding="free").engine == "seq2seq"


def test_a_corpus_without_upos(data, tmp_path):
    lines = (" ".join(f"{w[0]}_{w[2][:2]}" for w in s) + "\n" for s in toy.hungarian(80, 1))
    (tmp_path / "a.txt").write_text("".join(lines), "utf-8")
    (tmp_path / "a.toml").write_text(crf_table())
    options = ["--engine", "crf", "--language", "xx", "--recipe", tmp_path / "a.toml"]
    analyzer = lemmata.load(trained(data, "plain-tags", "--train", tmp_path / "a.txt", *options))
    assert analyses(analyzer, [["A", "vár", "vár", "hangot"]])[1:3] == [
        ("vár", None, "NO"),
        ("vár", None, "VE"),
    ]


def test_a_full_cache_changes_no_result(crf_model, monkeypatch):
    sentences = [[f"{form}{n}" for form in forms] + forms for n, forms in enumerate(SENTENCES)]
    sentences += [["„", "x" * 70, "hangot", "”"], [f"szó{n}" for n in range(99)]] * 2
    expected = [lemmata.load(crf_model).analyze_tokens([s]) for s in sentences[-9:]]
    monkeypatch.setattr(cache, "_CAPACITY", 24)
    analyzer = lemmata.load(crf_model)
    with ThreadPoolExecutor(4) as threads:
        found = list(threads.map(lambda s: analyzer.analyze_tokens([s]), sentences * 3))
    assert found[-9:] == expected
    assert found[: len(sentences)] == found[-len(sentences) :]


@pytest.mark.parametrize("threads", [1, 2])
def test_the_fused_int8_lstm_is_close_to_float_and_ignores_its_batch(threads):
    torch.manual_seed(0)
    network = torch.nn.ModuleList([SentenceLstm(24)])
    network.read = lambda inputs, lengths: (network[0](inputs, lengths),)
    inputs = (2 * torch.rand(30, 9, 24) - 1) * torch.linspace(0.1, 2, 9)[:, None]
    lengths = torch.tensor([30, 1, 2, 7, 30, 12, 3, 20, 5])
    with torch.no_grad():
        exported = export(network, {"read": (inputs[:3, :2], lengths[1:3])}, {network[0]: 2.0})
        expected = network.read(inputs, lengths)[0].numpy()
    runner = OnnxRunner(*exported, threads)
    (together,) = runner.run("read", inputs.numpy(), lengths.numpy())
    for row, length in enumerate(lengths.tolist()):
        own = np.s_[:length, row : row + 1]
        assert (
            runner.run("read", inputs.numpy()[own], np.array([length]))[0] == together[own]
        ).all()
        assert np.abs(together[own] - expected[own]).max() < 0.03


@given(forms, st.lists(forms, max_size=3))
def test_a_forms_hashes_do_not_depend_on_its_neighbours(form, others):
    alone, among = (Spellings(list(map(plain, [form, *rest]))) for rest in ([], others))
    assert alone.suffixes[0, -1] == among.suffixes[0, -1]
    assert (alone.prefixes[0] == among.prefixes[0, : alone.prefixes.shape[1]]).all()
