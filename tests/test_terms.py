"""Full lemmas, the parts of compounds, and search terms."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lemmata
from benchmarks.terms import counts, sample_cases

DOCS = Path(__file__).parent.parent / "docs"


def test_the_documented_examples(bundled):
    de = bundled["de"]
    assert de.terms("Sie gibt bald auf.") == ["sie", "aufgeben", "bald"]
    words = de.analyze("Sie gibt bald auf.").words
    assert [(w.lemma, w.full_lemma) for w in words[1::2]] == [("geben", "aufgeben"), ("auf", "auf")]
    text = "Wir verkaufen Kinderfahrräder."
    assert [word.parts for word in de.analyze(text).words] == [[], [], ["Kind", "Fahrrad"], []]
    assert de.terms(text, parts=True) == [*de.terms(text), "kind", "fahrrad"]


@pytest.mark.parametrize("kind", ["verbs", "parts"])
@pytest.mark.parametrize("model", ["de", "hu"])
def test_the_labelled_samples(bundled, model, kind):
    n_labelled, n_found, n_right = counts(list(sample_cases(bundled[model], kind)))
    assert n_right >= 0.85 * max(n_labelled, n_found)


def test_terms_keep_numbers_and_symbols_and_drop_punctuation(bundled):
    terms = bundled["de"].terms("„Toll“ – 20 € … 😀!")
    assert terms == ["toll", "20", "€", "😀"]


def test_parts_are_a_field_like_any_other(bundled):
    def word():
        return bundled["de"].analyze("Der Zahnarzt kommt.").words[1]

    assert asdict(word())["parts"] == word().to_dict()["parts"] == ["Zahn", "Arzt"]
    assert "parts=['Zahn', 'Arzt']" in repr(word())
    changed = word()
    changed.parts.append("x")
    assert (len(changed.parts), len(word().parts)) == (3, 2)


PIECES = "ruft an auf , - und zu ab Haus Tür s e el kell menni meg ház fa . İ ß".split()


@given(st.lists(st.lists(st.sampled_from(PIECES), min_size=1, max_size=3).map("".join)))
def test_each_dropped_particle_is_in_one_verb(bundled, tokens):
    for model in ("de", "hu"):
        [sentence] = bundled[model].analyze_tokens([tokens]).sentences
        words = sentence.words
        added = [w.full_lemma.removesuffix(w.lemma) for w in words if w.full_lemma != w.lemma]
        assert sorted(added) == sorted(words[at].lemma.lower() for at in sentence.particles)
        assert all(len(word.parts) != 1 and all(word.parts) for word in words)


def test_a_card_may_bring_rules_of_its_own(pt_model, tmp_path):
    text = "Ela leva o livrocarro."
    assert lemmata.load(pt_model).terms(text, parts=True) == ["ela", "levar", "o", "livrocarro"]
    path = shutil.copytree(pt_model, tmp_path / "own") / "model.json"
    card = json.loads(path.read_text("utf-8"))
    card["settings"]["word_formation"] = {
        "particles": {"tags": "DET", "preceding_verbs": "VERB", "productive": "o"},
        "compounds": {"heads": "NOUN", "modifiers": [{"category": "NOUN"}]},
    }
    path.write_text(json.dumps(card))
    terms = lemmata.load(path.parent).terms(text, parts=True)
    assert terms == ["ela", "olevar", "livrocarro", "livro", "carro"]
    card["settings"]["word_formation"]["particles"]["tgas"] = "DET"
    path.write_text(json.dumps(card))
    with pytest.raises(lemmata.ModelError, match="tgas"):
        lemmata.load(path.parent)


def test_the_command_writes_a_line_for_each_record_or_sentence(cli, hmm_model, tmp_path):
    command = ["analyze", "--model", hmm_model, "--to", "terms"]
    records = '{"text": "A kutyát. A hangot."}\n{"text": null}\n{"text": "."}\n'
    assert cli(*command, "--text", records).out == "a kutya a hang\n\n\n"
    assert cli(*command, "--text", "A kutyát. A hangot.").out == "a kutya\na hang\n"
    (tmp_path / "a.txt").write_text("A hangot.")
    assert cli(*command, tmp_path).out == f"{tmp_path.as_posix()}/a.txt\ta hang\n"
    assert "--to terms" in cli("analyze", "--parts", "--text", "a").refusal()


@pytest.mark.skipif(not shutil.which("sqlite3"), reason="needs sqlite3 on the PATH")
def test_the_commands_of_the_docs_find_what_they_say(tmp_path):
    script = "".join(re.findall(r"```sh\n(.*?)```", (DOCS / "search.md").read_text("utf-8"), re.S))
    expected = re.findall(r"# (\d\|.*)", script)
    program = 'lemmata() { "$PYTHON" -m lemmata "$@"; }\n'
    command = ["bash", "-euo", "pipefail", "-c", program + script]
    variables = os.environ | {"PYTHON": sys.executable}
    done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
    assert (done.stdout.splitlines(), done.stderr, len(expected)) == (expected, "", 2)
