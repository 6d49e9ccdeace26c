import json
import random
from collections import Counter

import pytest
import toy
from udtools import udeval

from lemmata.document import Tag
from lemmata.formats.reader import read_corpus
from lemmata.scoring.breakdown import calibration, feature_scores
from lemmata.scoring.evaluation import raw_text

SAME = {
    "UPOS": "UPOS",
    "XPOS": "XPOS",
    "UFeats": "UFeats",
    "AllTags": "AllTags",
    "Lemma-Strict": "Lemmas",
}


def official(tmp_path, gold, predicted):
    """The CoNLL 2018 scorer wants trees, so each word hangs on the one before it."""
    loaded = []
    for name, text in (("gold", gold), ("predicted", predicted)):
        rows = [line.split("\t") for line in text.split("\n")]
        for row in rows:
            if row[0].isdigit():
                row[6:8] = str(int(row[0]) - 1), "dep"
        (tmp_path / name).write_text("\n".join(map("\t".join, rows)), "utf-8")
        loaded.append(udeval.load_conllu_file(str(tmp_path / name)))
    return {name: 100 * score.f1 for name, score in udeval.evaluate(*loaded).items()}


def test_figures_agree_with_the_conll_2018_scorer(cli, hmm_model, tmp_path):
    rng = random.Random(0)
    sentences = [[list(word) for word in words] for words in toy.hungarian(60, 9)]
    for word in (word for words in sentences for word in words if rng.random() < 0.3):
        column, value = rng.choice(
            [
                (1, "_"),
                (1, word[1].upper()),
                (2, "X"),
                (3, "[/N][X]"),
                (4, "Case=Dat"),
                (4, "Own=Yes"),
            ]
        )
        word[column] = value
    gold = tmp_path / "gold.conllu"
    gold.write_text(toy.conllu(sentences), "utf-8")
    ours = json.loads(cli("evaluate", gold, "--model", hmm_model, "--json").out)["scores"]["all"]
    theirs = official(
        tmp_path, gold.read_text("utf-8"), cli("analyze", gold, "--model", hmm_model).out
    )
    assert {name: ours[name] for name in SAME} == pytest.approx(
        {name: theirs[other] for name, other in SAME.items()}, abs=1e-3
    )
    assert ours["All"] < ours["FEATS"] < ours["UFeats"] < 100
    assert ours["Lemma-Strict"] < ours["Lemma-CI"] == 100
    assert ours["Tag-Full"] < ours["Tag-First"]


def test_figures_from_raw_text_agree_too(cli, pt_model, tmp_path):
    rng = random.Random(0)
    plain = ("do", "do", "ADP", "_", "_")
    odd = [
        plain,
        ("(1)", *plain[1:]),
        ("a.C", [plain, plain]),
        ("dele", [plain, ("ele", *plain[1:])]),
    ]
    sentences = toy.portuguese(60, 9)
    for tokens in sentences:
        tokens[rng.randrange(len(tokens))] = rng.choice(odd)
    gold = tmp_path / "gold.conllu"
    gold.write_text(toy.conllu(sentences), "utf-8")
    ours = json.loads(cli("evaluate", gold, "--model", pt_model, "--from", "text", "--json").out)[
        "f1"
    ]
    predicted = cli("analyze", "--model", pt_model, "--text", raw_text(read_corpus([gold]))).out
    theirs = official(tmp_path, gold.read_text("utf-8"), predicted)
    for name, other in (SAME | {name: name for name in ("Tokens", "Words", "Sentences")}).items():
        assert ours[name] == pytest.approx(theirs[other], abs=1e-3)
        assert ours[name] < 100


def test_groups_and_commonest_errors(cli, hmm_model, tmp_path):
    slip = ("hang", "zaj", *toy.noun("hang", "Nom")[2:])
    sentences = [[slip], [slip], [toy.noun("vár", "Nom"), toy.noun("zongora", "Acc")]]
    (tmp_path / "a.conllu").write_text(toy.conllu(sentences), "utf-8")
    command = ["evaluate", tmp_path / "a.conllu", "--model", hmm_model]
    report = json.loads(cli(*command, "--json").out)
    assert [group["words"] for group in report["scores"].values()] == [4, 1, 1]
    assert report["errors"]["lemmas"] == [
        {"count": 2, "form": "hang", "gold": "zaj", "predicted": "hang"}
    ]
    assert "Lemma-Strict 50.00 100.00 100.00" in " ".join(cli(*command).out.split())


def test_each_features_accuracy_and_f1():
    acc, nom, bare = (Tag("NOUN", "_", feats) for feats in ("Case=Acc", "Case=Nom", "_"))
    pairs = {("all", acc, acc): 2, ("unseen", acc, nom): 1, ("ambiguous", bare, nom): 1}
    case = feature_scores(Counter(pairs))["Case"]
    assert case["accuracy"] == {"all": 50, "unseen": 0, "ambiguous": 0}
    assert (case["words"], case["f1"]) == (3, pytest.approx(100 * 4 / 7, abs=0.001))
    assert case["values"] == {"Acc": {"words": 3, "f1": 80}, "Nom": {"words": 0, "f1": 0}}


def test_calibration_error_and_the_least_sure_tenth():
    forecasts = {(0.5, True): 5, (0.5, False): 5, (1.0, True): 85, (1.0, False): 5}
    assert calibration(Counter(forecasts)) == {"ece": 0.05, "errors_in_least_sure_tenth": 50}
