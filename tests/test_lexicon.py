import logging

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lemmata
from lemmata.formats.table import Entry, Table
from lemmata.lemmas.edits import learn_edit

WORDS = st.text("abeÄäg-", min_size=1, max_size=10)


@given(WORDS, WORDS)
def test_an_edit_gives_back_its_lemma(form, lemma):
    edit = learn_edit(form, lemma)
    assert (
        edit.apply(form) == lemma
        if edit
        else not set(form.lower()) & set(lemma) or form != form.lower()
    )


@pytest.mark.parametrize(
    ("seen", "form", "lemma"),
    [
        (("almát", "alma"), "kutyát", "kutya"),
        (("legnagyobb", "nagy"), "leggazdagobb", "gazdag"),
        (("gemacht", "machen"), "gesagt", "sagen"),
        (("aufgemacht", "aufmachen"), "abgeholt", "abholen"),
        (("Häuser", "Haus"), "Wälder", "Wald"),
        (("Hangot", "hang"), "Kalapot", "kalap"),
        (("hangot", "hang"), "ot", None),
    ],
)
def test_an_edit_carries_over(seen, form, lemma):
    assert learn_edit(*seen).apply(form) == lemma


@given(st.lists(st.text(min_size=1) | st.text("aáeékltbn-", min_size=1), min_size=1, max_size=6))
def test_any_tokens_get_a_lemma_and_a_seen_tag(hu, tokens):
    words = hu.analyze_tokens([tokens]).words
    assert [word.form for word in words] == tokens
    seen = {(tag.upos, tag.xpos) for tag in hu.corpus.tags}
    for word in words:
        assert word.lemma
        assert (word.upos, word.xpos) in seen
        assert 0 < word.confidence <= 1


@pytest.mark.parametrize(
    "form",
    [
        "404)",
        "Москва",
        "東京",
        "مرحبا",
        "https://példa.hu/házban",
        "x@y.hu",
        "31415,92",
        "👩🏽‍🍳",
        "\ud800",
    ],
)
def test_what_has_no_ending_is_its_own_lemma(hu, form):
    assert hu.analyze_tokens([["Ez", form, "volt", "."]]).words[1].lemma == form


def test_a_huge_token_is_its_own_lemma(hu):
    form = "házban" * 10_000
    assert [word.lemma for word in hu.analyze(form).words] == [form]


def table(tmp_path, *lines):
    (tmp_path / "table.tsv").write_text("\n".join(lines), "utf-8")
    return tmp_path / "table.tsv"


def test_a_lexicon_is_an_order(hmm_model, tmp_path):
    lexicon = table(tmp_path, "form\tlemma", "vár\tvárni\tVERB", "blöki\tkutya", "A\taz")
    words = lemmata.load(hmm_model, lexicon=lexicon).analyze("A vár vár Blöki a").words
    assert [word.lemma for word in words] == ["az", "vár", "várni", "kutya", "a"]
    assert all(word.known for word in words)


def test_a_bad_table_names_the_line(hmm_model, tmp_path):
    with pytest.raises(lemmata.InputError, match=r"table\.tsv, line 2"):
        lemmata.load(hmm_model, lexicon=table(tmp_path, "a\tb", "no tabs here"))


@pytest.mark.parametrize("model", ["hmm_model", "seq2seq_model"])
def test_an_analyser_favours_candidates_but_yields_to_gold(request, tmp_path, model):
    folder = request.getfixturevalue(model)
    text = "A hang lát ot tot patot adot hangban almaban ablakát kapot a várt kalapá."
    plain = lemmata.load(folder).analyze(text, alternatives=9).words
    at = next(at for at, w in enumerate(plain) if not w.known and len(w.alternatives) > 1)
    second = plain[at].alternatives[1]
    advice = table(tmp_path, f"{plain[at].form}\t{second.lemma}\t{second.xpos}", "hang\tzaj")
    words = lemmata.load(folder, analyser=advice).analyze(text, alternatives=9).words
    shares = {(a.lemma, a.xpos): a.probability for a in words[at].alternatives}
    assert shares[second.lemma, second.xpos] > second.probability
    assert (words[1].lemma, words[at].known) == ("hang", False)


def test_an_analyser_overrules_a_guess(hmm_model, tmp_path):
    text = "A hang lát lovot."
    assert lemmata.load(hmm_model).analyze(text).words[3].lemma == "lov"
    advice = table(tmp_path, "lovot\tló\tNOUN Case=Acc")
    assert lemmata.load(hmm_model, analyser=advice).analyze(text).words[3].lemma == "ló"


def test_entries_with_foreign_tags_are_reported_and_change_nothing(hmm_model, tmp_path, caplog):
    advice = table(tmp_path, "lovot\tló\tN;ACC;SG", "lovban\tló\t[/N][Iness]", "egér\tegér\tNOUN")
    logging.getLogger("lemmata").propagate = True
    analyzer = lemmata.load(hmm_model, analyser=advice)
    assert "2 of 3 entries (66.7%)" in caplog.text
    assert "lovot N;ACC;SG" in caplog.text
    text = "A hang lát lovot a lovban."
    assert analyzer.analyze(text) == lemmata.load(hmm_model).analyze(text)


def test_a_table_saved_from_a_spreadsheet(hmm_model, tmp_path):
    lexicon = table(
        tmp_path, '\ufeff"Lemma"\t"Form"\r', '"eb"\t"kutya"\t\r', "\t\r", 'idéző\t"', "tel\tiPhone"
    )
    words = lemmata.load(hmm_model, lexicon=lexicon).analyze('Kutya " IPHONE').words
    assert [word.lemma for word in words] == ["eb", "idéző", "tel"]


@pytest.mark.parametrize("model", ["hmm_model", "crf_model", "seq2seq_model"])
def test_an_entry_sets_the_tags_of_an_unknown_form(request, model):
    entries = [("blöki", "kutya", "adv"), ("vár", "kastély", "ADJ")]
    words = (
        lemmata.load(request.getfixturevalue(model), lexicon=entries).analyze("A blöki vár.").words
    )
    assert (words[1].lemma, words[1].upos) == ("kutya", "ADV")
    assert words[2].lemma == "vár" and words[2].upos != "ADJ"  # which the corpus knows better


def test_an_entry_that_can_never_apply_is_refused(hmm_model, tmp_path):
    with pytest.raises(lemmata.InputError, match=r"table\.tsv, line 2.*NOMEN"):
        lemmata.load(hmm_model, lexicon=table(tmp_path, "eb\tkutya", "blöki\tkutya\tNOMEN"))


def test_many_entries_for_a_form_are_compared_once_for_each_tag(hu, monkeypatch):
    tags = [tag.xpos for tag in hu.corpus.tags if tag.upos == "NOUN"]
    entries = [("vár", f"x{n}", xpos) for n, xpos in enumerate(list(dict.fromkeys(tags))[50:150])]
    analyzer, calls, matches = hu.with_lexicon(Table.of_entries(entries)), [], Entry.matches
    monkeypatch.setattr(Entry, "matches", lambda *given: calls.append(1) or matches(*given))
    analyzer.analyze("A vár vár.")
    once = len(calls)
    analyzer.analyze("A vár vár. " * 50)
    assert 0 < once == len(calls)
