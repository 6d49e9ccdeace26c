"""`train --start-from`: corrections are learnt, gaps are not, and the rest is kept."""

import json
from itertools import product
from pathlib import Path

import pytest
import torch
import toy

import lemmata
from lemmata import errors
from lemmata.crf.labels import Labels
from lemmata.crf.network import CrfNetwork
from lemmata.crf.settings import CrfSettings
from lemmata.crf.train.batches import Batch
from lemmata.crf.train.losses import chain_loss
from lemmata.crf.train.partial import TaggerWithPartialLoss
from lemmata.document import Tag
from lemmata.scoring.evaluation import evaluate
from lemmata.training import adapting

FORMAT_1 = Path(__file__).parent / "data" / "format-1"
SMILEY = (":-)", ":-)", "SYM", "[Emo]", "_")
CORRECTED = {
    "most": ("most", "ma", "PART", "[/Part]", "_"),  # a known word gets a new lemma and a new tag
    "okos": ("cuki", "cukor", "ADJ", "[/Adj][Nom]", "Case=Nom|Degree=Pos"),  # a new word
}
TEXT = ["A", "cuki", "kutya", "most", "lát", "ablakot", ".", ":-)"]


@pytest.fixture(autouse=True)
def brief_rehearsal(monkeypatch):
    monkeypatch.setattr(adapting, "_MADE_UP_WORDS", 1500)
    monkeypatch.setattr(adapting, "_MIN_REHEARSED", 600)


def corrections(n_sentences=30):
    sentences = toy.hungarian(n_sentences, 5)
    return [[*(CORRECTED.get(word[0], word) for word in words), SMILEY] for words in sentences]


@pytest.fixture
def adapt(cli, tmp_path):
    """Returns the command's result, with the new folder as `adapt.out`."""

    def run(model, sentences, *options, recipe=None):
        run.out = tmp_path / f"model{len(list(tmp_path.iterdir()))}"
        file = run.out.with_suffix(".conllu")
        file.write_text(sentences if isinstance(sentences, str) else toy.conllu(sentences), "utf-8")
        if recipe:
            (tmp_path / "recipe.toml").write_text(recipe)
            options += ("--recipe", tmp_path / "recipe.toml")
        given = ["--train", file, "--out", run.out, "--threads", 1, "--device", "cpu"]
        return cli("train", "--start-from", model, *given, *options)

    return run


def analyzed(model, forms=TEXT, engine=None):
    words = lemmata.load(model, engine, "cpu").analyze_tokens([forms]).sentences[0].words
    return {word.form: word for word in words}


def card(model):
    return json.loads((model / "model.json").read_text("utf-8"))


def accuracy(model, data, measure, engine=None):
    analyzer = lemmata.load(model, engine, "cpu")
    return evaluate(analyzer, [data / "dev.conllu"])["scores"]["all"][measure]


QUICK = "crf = { learning_rate = 0.004, batch_words = 100 }\nseq2seq = { learning_rate = 0.005 }"


@pytest.mark.parametrize("fixture", ["hmm_model", "crf_model", "seq2seq_model", "features"])
def test_corrections_are_learnt_and_the_rest_is_kept(fixture, request, adapt, data, train_crf):
    if fixture == "features":
        model = train_crf("toy-features", labels="features")
    else:
        model = request.getfixturevalue(fixture)
    sentences = corrections()
    sentences[0][-1] = (*SMILEY[:4], "Mood=Glad")  # a new feature
    result = adapt(model, sentences, recipe=QUICK)
    assert result.status == 0
    words = analyzed(adapt.out)
    assert (words["most"].lemma, words["most"].upos, words["most"].xpos) == CORRECTED["most"][1:4]
    assert (words["cuki"].lemma, words["cuki"].known) == ("cukor", True)
    assert words[":-)"].xpos == "[Emo]"
    assert accuracy(adapt.out, data, "FEATS") > accuracy(model, data, "FEATS") - 2

    [(engine, scores)] = card(adapt.out)["scores"].items()
    upos = scores["adapted"]["held-out corrections"]["UPOS"]
    assert upos["words"] == sum(map(len, sentences[4::5]))
    assert upos["after"] > upos["before"]
    assert result.out.startswith(f"{engine} on held-out corrections\n")
    assert not adapt.out.with_suffix(".checkpoints").exists()


def test_a_model_of_format_1_becomes_a_whole_one_that_can_be_adapted_again(adapt):
    old = FORMAT_1 / "hybrid"
    assert adapt(old, corrections(1), recipe=QUICK).status == 0
    first, before, after = adapt.out, card(old), card(adapt.out)
    assert after["format"] == 2
    for field in ("language", "engines", "licence", "credits", "tuning"):
        assert after[field] == before[field]
    assert (first / adapting.HASHED_TABLE_FILE).read_bytes() == (
        old / "crf/tables.npz"
    ).read_bytes()

    again = [[("Hurrá", "hurrá", "INTJ", "[/Inj]", "_"), *toy.hungarian(1, 6)[0]]]
    assert adapt(first, again, recipe=QUICK).status == 0
    assert adapting.HASHED_TABLE_FILE in card(adapt.out)["files"]
    assert lemmata.load(adapt.out).lemmatizer.sources.dictionary.has_words
    words = analyzed(adapt.out, ["Hurrá", *TEXT])
    assert (words["Hurrá"].upos, words[":-)"].upos) == ("INTJ", "SYM")


def test_a_column_that_is_not_annotated_is_neither_learnt_nor_scored(adapt, crf_model, data):
    sentences = [[(*word[:3], "_", "_") for word in words] for words in corrections()]
    result = adapt(crf_model, sentences, recipe=QUICK)
    assert [line.split()[0] for line in result.out.splitlines()[2:]] == ["Lemma", "UPOS"]
    words = analyzed(adapt.out)
    assert words["most"].upos == "PART"
    assert (words["ablakot"].xpos, words["ablakot"].feats["Case"]) == ("[/N][Acc]", "Acc")
    assert accuracy(adapt.out, data, "FEATS") > accuracy(crf_model, data, "FEATS") - 2


@pytest.mark.parametrize("fixture", ["hmm_model", "crf_model"])
def test_three_sentences_with_one_annotated_word_each(fixture, request, adapt):
    def sentence(given):
        forms = ["A", "ismeretlen", *TEXT[2:7]]
        return [given if form == given[0] else (form, *"____") for form in forms]

    given = [("most", "_", "NOUN", "_", "_"), ("kutya", "eb", *"___"), ("lát", "néz", *"___")]
    assert adapt(request.getfixturevalue(fixture), map(sentence, given), recipe=QUICK).status == 0
    words = analyzed(adapt.out, ["A", "ismeretlen", *TEXT[2:7]])
    assert (words["most"].upos, words["kutya"].lemma, words["lát"].lemma) == ("NOUN", "eb", "néz")
    assert (words["kutya"].xpos, words["ablakot"].lemma) == ("[/N][Nom]", "ablak")
    assert not words["ismeretlen"].known


def test_one_of_a_forms_usual_readings_does_not_displace_the_other(adapt, hmm_model):
    noun = toy.noun("vár", "Nom")
    forms = ["A", "kutya", "vár", "ablakot", "."]
    assert adapt(hmm_model, [[noun if f == "vár" else (f, *"____") for f in forms]]).status == 0
    assert analyzed(adapt.out, ["A", "madár", "most", "vár", "hangot", "."])["vár"].upos == "VERB"


def test_a_file_with_features_may_teach_that_a_category_has_none(adapt, hmm_model):
    sentences = [
        [(*word[:4], "_") if word[2] == "ADJ" else word for word in words]
        for words in toy.hungarian(60, 5)
    ]
    sentences[0][-2] = (*sentences[0][-2][:4], "_")  # a noun that was left open
    assert adapt(hmm_model, sentences).status == 0
    analyzer = lemmata.load(adapt.out)
    assert not analyzed(adapt.out, ["A", "nagy", "kutya", "lát", "."])["nagy"].feats
    assert all(tag.feats != "_" for tag in analyzer.corpus.tags if tag.upos == "NOUN")


def test_the_unmarked_words_of_the_page_do_not_outvote_a_correction(adapt, hmm_model):
    words = [("A", "a", "DET", "[/Det|Art.Def]", "Definite=Def|PronType=Art")]
    words += [toy.noun("kutya", "Nom"), (".", ".", "PUNCT", "[Punct]", "_")]
    plain = toy.conllu([words])
    lines = plain.replace("kutya\tkutya", "kutya\teb").splitlines(keepends=True)
    lines[1] = lines[1].replace("_\n", "Corrected=Yes\n")
    assert adapt(hmm_model, "".join(lines) + 3 * plain).status == 0
    assert analyzed(adapt.out)["kutya"].lemma == "eb"


def test_a_large_dev_set_tunes_the_model(adapt, crf_model, data, monkeypatch):
    monkeypatch.setattr(adapting, "_MIN_TUNING_WORDS", 100)
    assert adapt(crf_model, corrections(), "--dev", data / "dev.conllu", recipe=QUICK).status == 0
    # The dev set has `most` as the corrections do not, so the model may be less sure.
    assert card(adapt.out)["tuning"]["crf"]["ceiling"] < card(crf_model)["tuning"]["crf"]["ceiling"]


def test_a_dev_set_is_scored_and_not_learnt(adapt, hmm_model, tmp_path):
    dev = [[*words[:-1], ("titok", *toy.noun("titok", "Nom")[1:])] for words in corrections(4)]
    (tmp_path / "dev.conllu").write_text(toy.conllu(dev), "utf-8")
    result = adapt(hmm_model, corrections() + dev, "--dev", tmp_path / "dev.conllu")
    assert result.out.startswith("hmm on dev\n")
    assert not analyzed(adapt.out, ["titok"])["titok"].known


@pytest.mark.filterwarnings("error")
def test_a_file_that_is_given_as_dev_too_is_not_scored(cli, hmm_model, tmp_path):
    file = tmp_path / "one.conllu"
    file.write_text(toy.conllu([[("Moin", "_", "_", "ITJ", "_"), ("Leute", *"____")]]), "utf-8")
    given = ["--train", file, "--dev", file, "--out", tmp_path / "new"]
    assert cli("train", "--start-from", hmm_model, *given)[:2] == (0, "")
    assert analyzed(tmp_path / "new", ["Moin", "Leute"])["Moin"].xpos == "ITJ"


def test_training_goes_on_with_synthetic_data_and_counts_no_word_twice(adapt, crf_model, data):
    gold = (data / "train.conllu").read_text("utf-8")
    recipe = 'credits = ["Ours."]\n[crf]\nepochs = 1'
    result = adapt(crf_model, gold, "--synthetic", data / "dev.conllu", recipe=recipe)
    assert (result.status, result.out) == (0, "")  # it has trained on all that could be held out
    before, after = card(crf_model), card(adapt.out)
    assert (after["recipe"]["crf"]["epochs"], after["credits"]) == (1, ["Ours."])
    assert after["training_words"] == before["training_words"]
    corpus, weights = "lemmas/corpus.json.xz", "crf/weights.npz"
    assert after["files"][corpus] == before["files"][corpus]
    assert after["files"][weights] != before["files"][weights]


@pytest.mark.parametrize(
    ("options", "recipe", "cause"),
    [
        (["--analyser", "table.tsv"], None, "keeps the model's dictionary"),
        (["--vectors", "words.vec"], None, "keeps the model's vectors"),
        (["--language", "fi"], None, "keeps the model's language"),
        (["--engine", "hmm"], None, "has no engine 'hmm' (it has: crf)"),
        ([], "[crf]\nwidth = 64", "keeps the model's crf.width"),
    ],
)
def test_what_cannot_change_is_refused(adapt, crf_model, options, recipe, cause):
    assert cause in adapt(crf_model, corrections(), *options, recipe=recipe).refusal()
    assert not adapt.out.exists()


def test_a_file_without_annotations_is_refused(adapt, hmm_model):
    assert "no annotated words in" in adapt(hmm_model, [[("kutya", *"____")]]).refusal()


def test_without_opennmt_the_crf_can_be_adapted_alone(adapt, monkeypatch):
    monkeypatch.setitem(errors._EXTRA_MODULES, "opennmt", ("not_installed",))
    assert "--engine crf" in adapt(FORMAT_1 / "hybrid", corrections(1)).refusal()
    assert adapt(FORMAT_1 / "hybrid", corrections(1), "--engine", "crf").status == 0
    assert card(adapt.out)["engines"] == ["crf"]
    assert not (adapt.out / "seq2seq").exists()


def test_the_partial_loss_sums_over_the_sequences_that_agree():
    torch.manual_seed(1)
    tags = [Tag("A", "x", "_"), Tag("A", "y", "_"), Tag("B", "y", "_"), Tag("C", "z", "_")]
    labels, settings = Labels(tags), CrfSettings(width=8)
    sizes = dict.fromkeys(["word", "vector", "stem", "affix", "character", "entry", "case"], 1)
    agreeing = torch.tensor([[1.0, 0, 0, 0], [0, 1, 1, 0], [1, 1, 1, 1]])
    tagger = TaggerWithPartialLoss(
        CrfNetwork(settings, sizes, labels), settings, labels, agreeing, {}
    )
    scores, chain, mask = torch.randn(3, 1, 3), torch.randn(16), torch.ones(3, 1, dtype=torch.bool)
    batch = Batch(mask, torch.arange(3).view(3, 1), None, None)
    paths = (torch.tensor(path).view(3, 1) for path in product([0], [0, 1], [0, 1, 2]))
    losses = torch.stack([chain_loss(scores, chain, path, mask) for path in paths])
    found = tagger._label_loss(0, scores, chain, batch)
    assert found.item() == pytest.approx(-(-losses).logsumexp(0).item(), abs=1e-4)
