import json
import shutil

import numpy as np
import pytest
import torch
import toy
from conftest import crf_table, trained
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

import lemmata


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    """A tiny, untrained BERT."""
    folder = tmp_path_factory.mktemp("encoder")
    letters = sorted({c for s in toy.hungarian(50, 1) for word in s for c in word[0]})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *letters, *(f"##{c}" for c in letters)]
    tokenizer = Tokenizer(models.WordPiece({piece: n for n, piece in enumerate(pieces)}))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder / "bert")
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = BertConfig(vocab_size=len(pieces), max_position_embeddings=64, **sizes)
    torch.manual_seed(0)
    BertModel(config).save_pretrained(folder / "bert")
    return folder / "bert"


@pytest.fixture(scope="module")
def teacher(encoder, data, tmp_path_factory):
    """Its encoder is deleted before the model is used."""
    folder = tmp_path_factory.mktemp("teacher")
    shutil.copytree(encoder, folder / "bert")
    table = f"[transformer]\nencoder = '{folder / 'bert'}'\nmax_layers = 2\nfrozen_layers = 1\n"
    table += "head_epochs = 1\n"
    (folder / "a.toml").write_text(f'language = "hu"\n{table}{crf_table()}')
    options = ["--engine", "transformer", "--recipe", folder / "a.toml", "--threads", 1]
    corpora = ["--train", data / "train.conllu", "--dev", data / "dev.conllu"]
    model = trained(data, "toy-transformer", *corpora, *options)
    for file in (folder / "bert").iterdir():
        file.unlink()
    return model


def test_it_trains_and_evaluates(cli, teacher, data):
    report = json.loads(cli("evaluate", data / "dev.conllu", "--model", teacher, "--json").out)
    assert (report["engine"], report["scores"]["all"]["All"] > 97) == ("transformer", True)


def test_a_trained_encoder_adds_something(encoder, data, tmp_path):
    """The head sees only the case of each word, so the rest must come from the encoder."""
    blind = {"characters": "none", "max_affixes": 0, "max_words": 1, "hints": False}

    def score(name):
        table = f"[transformer]\nencoder = '{encoder}'\nmax_layers = 1\nfrozen_layers = 0\n"
        table += f"learning_rate = 0.003\n{crf_table(**blind, epochs=5)}"
        (tmp_path / "a.toml").write_text(f'language = "hu"\n{table}')
        options = ["--recipe", tmp_path / "a.toml", "--threads", 1, "--engine", name]
        corpora = ["--train", data / "train.conllu", "--dev", data / "dev.conllu"]
        card = json.loads((trained(tmp_path, name, *corpora, *options) / "model.json").read_text())
        return card["scores"][name]["dev"]["all"]["XPOS"]

    assert score("transformer") > score("crf") + 3
    name = "encoder.layer.0.output.dense.weight"
    before = BertModel.from_pretrained(encoder).get_parameter(name).detach().numpy()
    after = np.load(tmp_path / "transformer/transformer/weights.npz")[f"pretrained.{name}"]
    assert np.abs(after - before).max() > 0.01


def test_long_sentences_and_odd_tokens(teacher):
    tokens = ["A", "kutya", "lát", "hangot", " ", "[SEP]", "\ud800", "x" * 5000] * 30
    words = lemmata.load(teacher).analyze_tokens([tokens, ["hangot"]]).words
    assert {word.lemma for word in words if word.form == "hangot"} == {"hang"}
    assert len(words) == len(tokens) + 1


def test_half_precision_on_a_gpu(teacher, gpu):
    text = "A kutya lát hangot. A vár vár almát."
    on_gpu, on_cpu = lemmata.load(teacher), lemmata.load(teacher, device="cpu")
    assert (on_gpu.device, on_cpu.device) == ("cuda", "cpu")
    found, expected = ([(w.lemma, w.tags) for w in a.analyze(text).words] for a in (on_gpu, on_cpu))
    assert found == expected


def test_it_teaches_synth(cli, teacher, tmp_path):
    (tmp_path / "raw.txt").write_text("A kutya lát hangot.\n", "utf-8")
    options = ["--teacher", teacher, "--out", tmp_path / "out", "--workers", 1]
    assert cli("synth", tmp_path / "raw.txt", *options).out.startswith("1 sentences, 5 words")


def test_a_missing_encoder_is_named(cli, data, tmp_path):
    (tmp_path / "a.toml").write_text(f"[transformer]\nencoder = '{tmp_path}'\n")
    options = ["--engine", "transformer", "--language", "hu", "--recipe", tmp_path / "a.toml"]
    result = cli("train", *options, "--train", data / "dev.conllu", "--out", tmp_path / "m")
    assert "transformer.encoder: cannot load" in result.refusal()


def test_it_can_be_adapted_without_its_encoders_folder(cli, teacher, tmp_path):
    smiley = (":-)", ":-)", "SYM", "[Emo]", "_")
    (tmp_path / "new.conllu").write_text(toy.conllu([[*toy.hungarian(1, 5)[0], smiley]]), "utf-8")
    given = ["--train", tmp_path / "new.conllu", "--out", tmp_path / "new", "--threads", 1]
    (tmp_path / "a.toml").write_text("crf = { learning_rate = 0.01, batch_words = 100 }")
    assert (
        cli("train", "--start-from", teacher, *given, "--recipe", tmp_path / "a.toml").status == 0
    )
    [sentence] = (
        lemmata.load(tmp_path / "new").analyze_tokens([["A", "kutya", ".", ":-)"]]).sentences
    )
    assert [word.upos for word in sentence.words] == ["DET", "NOUN", "PUNCT", "SYM"]
