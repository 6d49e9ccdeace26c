"""Documents keep their identity from any input to any output."""

import csv
import gzip
import io
import json
import subprocess
import sys
from itertools import islice
from xml.etree import ElementTree

import conllu
import pytest
from test_corpus import CONLLU

import lemmata
from lemmata.auto import AutoAnalyzer
from lemmata.formats.documents import DocumentReader
from lemmata.formats.outputs import WRITERS
from lemmata.model.folder import ModelFolder
from lemmata.pipeline.slices import Pipeline, analyze_documents

TICKETS = [
    {"id": "a-1", "body": "A kutya lát hangot. A madár vár.", "price": 1.5, "tags": ["x"]},
    {"id": 2, "body": "", "price": -3},
    {"id": 3, "body": None, "model": "T"},
    {"body": "=A1 kutya\ud83d\u2028lát", "new": "@x"},
]


@pytest.fixture
def analyze(cli, hmm_model, tmp_path, monkeypatch):
    """Writes the files that are named, and runs the command in their folder."""
    monkeypatch.chdir(tmp_path)

    def run(files, *options):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(text.encode())
        return cli("analyze", "--model", hmm_model, *(options or files))

    return run


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def csv_records(text):
    assert text.startswith("\ufeff")
    return list(csv.DictReader(io.StringIO(text[1:], newline="")))


def test_files_and_folders_get_newdoc_and_newpar(analyze):
    files = {"d/b.txt": "A hang.\r\n \r\nA kutya. A\r\nmadár.", "d/c.txt": "", "a.txt": "A vár."}
    sentences = conllu.parse(analyze(files, "d", "a.txt").out)
    assert [s.metadata.get("newdoc id") for s in sentences] == ["d/b.txt", None, None, "a.txt"]
    assert ["newpar" in s.metadata for s in sentences] == [True, True, False, True]
    assert [s.metadata["sent_id"] for s in sentences] == ["1", "2", "3", "4"]


def test_records_come_out_one_for_one(analyze, hmm_model):
    out = analyze({"t.jsonl": jsonl(TICKETS)}, "t.jsonl", "--field", "body", "--to", "jsonl").out
    records = list(map(json.loads, out.splitlines()))
    expected = lemmata.load(hmm_model).analyze(TICKETS[0]["body"]).to_dict()["sentences"]
    assert records[0] == TICKETS[0] | {"model": "toy-hmm", "sentences": expected}
    assert records[1] == TICKETS[1] | {"model": "toy-hmm", "sentences": []}
    assert (records[2]["input_model"], records[2]["model"]) == ("T", "toy-hmm")
    assert (len(records), records[3]["body"]) == (4, TICKETS[3]["body"])


def test_records_as_csv_and_conllu(analyze):
    files, options = {"t.jsonl": jsonl(TICKETS)}, ("t.jsonl", "--field", "body", "--to")
    rows = csv_records(analyze(files, *options, "csv").out)
    assert [row["id"] for row in rows] == ["a-1", "2", "3", ""]
    assert (rows[0]["lemmas"], rows[0]["tags"]) == ("a kutya lát hang . a madár vár .", '["x"]')
    assert (rows[1]["lemmas"], rows[1]["price"]) == ("", "-3")
    assert rows[3]["body"][:4] == "'=A1"
    assert rows[3]["lemmas"][:2] == "'="
    assert json.loads(rows[3]["other_fields"]) == {"new": "@x"}
    sentences = conllu.parse(analyze(files, *options, "conllu").out)
    assert [s.metadata.get("newdoc id") for s in sentences[:3]] == ["a-1", None, "t.jsonl:4"]
    assert sentences[0].metadata["meta::price"] == "1.5"


def test_fields_of_any_name_are_attributes_in_vrt(analyze):
    record = {"text": "hang", "a b": "1", "a_b": '"<\n', "7": None, "": 2, "év": [3]}
    out = analyze({"t.jsonl": jsonl([record])}, "t.jsonl", "--to", "vrt").out
    attributes = ElementTree.fromstring(out).find("doc").attrib
    assert list(attributes.values()) == ["t.jsonl:1", "1", '"<\n', "", "2", "[3]"]


@pytest.mark.parametrize(
    "text",
    [
        'id,text\n1,"A ""hang"", a\nkutya."\n2,\n',
        '\ufeffTickets;\r\n;\r\nid;text ;\r\n1;"A ""hang"", a\nkutya.";\r\n\r\n2;;\r\n;;\r\n',
        'id\ttext\n1\t"A ""hang"", a\nkutya."\n2\t',
    ],
)
def test_csv_records_as_spreadsheets_save_them(analyze, text):
    out = analyze({"t.csv": text}, "t.csv", "--to", "jsonl").out
    found = [(r["id"], r["text"], len(r["sentences"])) for r in map(json.loads, out.splitlines())]
    assert found == [("1", 'A "hang", a\nkutya.', 1), ("2", "", 0)]


def test_a_record_may_be_long(analyze):
    text = "hang" + " " * 200_000 + "kutya"
    for name, content in {"t.csv": f"text\n{text}\n", "t.jsonl": jsonl([{"text": text}])}.items():
        assert json.loads(analyze({name: content}, name, "--to", "jsonl").out)["text"] == text


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("t.jsonl", '{"text": "a"}\n\n{"text": "b"\n', "line 3: not JSON"),
        (
            "t.jsonl",
            '{"text": "a"}\n{"body": "b"}\n',
            "line 2: no field 'text' (there are: 'body')",
        ),
        ("t.jsonl", '{"text": 7}', "line 1: the field 'text' must be a string"),
        ("t.jsonl", "[" * 100_000, "line 1: not JSON"),
        ("t.csv", "id;body\n1;a\n", "line 1: no field 'text' (there are: 'id', 'body')"),
        ("t.csv", 'id,text\n1,"a\nb"\n2,a,b\n', "line 4: expected 2 cells"),
        ("t.csv", 'id,text\n1,"a\n2,b\n', "line 2: a quoted cell is not closed"),
        ("t.csv", "id,type,body\n1,text,a\n", "line 1: no field 'text'"),
        ("t.csv", "text,text\na,b\n", "line 1: each column needs a name of its own"),
    ],
)
def test_a_malformed_record_names_file_and_line(analyze, name, text, problem):
    assert f"{name}, {problem}" in analyze({name: text}).refusal()


def test_no_word_is_a_formula_in_a_spreadsheet(analyze):
    words = ["=A1", "+1", "-2+3", "@SUM(A1)", 'a,"b', "őz"]
    out = analyze({}, "--text", " ".join(words), "--from", "tokens", "--to", "csv").out
    rows = csv_records(out)
    assert [row["form"].removeprefix("'") for row in rows] == words
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row.values())


@pytest.mark.parametrize("name", ["a.conll", "a.txt", "a"])
def test_conllu_is_a_corpus_under_any_name(analyze, name):
    assert analyze({name: CONLLU}) == analyze({"a.conllu": CONLLU})


def test_conllu_on_standard_input_keeps_its_ids_in_jsonl(hmm_model):
    corpus = CONLLU.replace("# text", "# sent_id = s=7\n# text").encode()
    command = [sys.executable, "-m", "lemmata", "analyze", "--model", hmm_model, "--to=jsonl"]
    sentence = json.loads(subprocess.check_output(command, input=corpus))
    assert (sentence["doc_id"], sentence["sent_id"], len(sentence["words"])) == ("d1", "s=7", 4)


def test_several_corpora_get_newdoc_unless_they_have_it(analyze):
    out = analyze({"a.conllu": CONLLU, "b.conllu": CONLLU.partition("\n")[2]}).out
    assert [s.metadata["newdoc id"] for s in conllu.parse(out)] == ["d1", "b.conllu"]
    assert out.count("newdoc") == 2


def test_the_text_comment_holds_only_the_tokens(analyze):
    [sentence] = conllu.parse(analyze({}, "--text", "A \u200b kutya\nlát.").out)
    assert sentence.metadata["text"] == "A kutya lát."


@pytest.mark.parametrize("to", ["conllu", "vertical", "vrt", "csv", "table"])
def test_a_word_hyphenated_at_a_line_end_is_written_joined(analyze, to):
    out = analyze({"a.txt": "A ku-\r\ntya lát."}, "a.txt", "--to", to).out
    whole = analyze({"a.txt": "A kutya    lát."}, "a.txt", "--to", to).out
    assert out.replace(",2,10,", ",2,7,") == whole  # but for its span, in CSV


def test_output_is_written_whole_or_not_at_all(analyze, tmp_path):
    good = jsonl([{"text": "A kutya lát."}] * 2000)
    assert analyze({"t.jsonl": good}, "t.jsonl", "--output", "out.jsonl.gz") == (0, "", "")
    before = (tmp_path / "out.jsonl.gz").read_bytes()
    assert len(gzip.decompress(before).splitlines()) == 2000
    failed = analyze({"t.jsonl": good + "{"}, "t.jsonl", "--output", "out.jsonl.gz")
    assert "line 2001" in failed.refusal()
    assert (tmp_path / "out.jsonl.gz").read_bytes() == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.jsonl.gz", "t.jsonl"]
    assert "would replace an input" in analyze({}, "t.jsonl", "--output", "t.jsonl").refusal()
    assert "cannot write no/a" in analyze({}, "t.jsonl", "--output", "no/a").refusal()


def test_output_to_an_open_descriptor_replaces_no_file(analyze, tmp_path):
    (tmp_path / "log").write_text("kept\n")
    with (tmp_path / "log").open("a") as log:
        analyze({}, "--text", "hang", "--to", "vertical", "--output", f"/dev/fd/{log.fileno()}")
    assert (tmp_path / "log").read_text().startswith("kept\nhang\t")


def test_progress_shows_only_on_a_terminal(analyze, monkeypatch):
    assert analyze({"a.txt": "A hang."}).err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "100%" in analyze({"a.txt": "A hang."}).err


@pytest.mark.parametrize("to", WRITERS)
def test_slices_of_any_size_may_be_analyzed_by_the_caller(hmm_model, to):
    analyzer = lemmata.load(hmm_model)
    pipeline, reader = Pipeline(analyzer.named, WRITERS[to]), DocumentReader("jsonl", "body")
    output = b""
    for items in pipeline.slices(((d, "") for d in reader.text(jsonl(TICKETS), "body")), 1):
        found = analyzer.choices(items, lambda item: item.segment.forms)
        output += pipeline.write(items, [pipeline.build(*pair) for pair in found])
    documents = reader.text(jsonl(TICKETS), "body")
    assert output == b"".join(analyze_documents(analyzer, documents, WRITERS[to]))


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("jsonl", jsonl({"text": text} for text in ("A hang.", "Ela leva.", "A vár."))),
        ("xml", "<a><doc>A hang.</doc><doc> <p>Ela leva.</p></doc><doc>A vár.</doc></a>"),
    ],
)
def test_each_document_may_get_its_own_analyzer(hmm_model, pt_model, source, text):
    folders = list(map(ModelFolder.open, (hmm_model, pt_model)))
    auto = AutoAnalyzer(folders, lambda folder: lemmata.load(folder.path))

    def first_lemma(sentence, context):
        return "".join(f"{context.document.model}:{x} " for x in sentence.choices.lemmas[:1])

    output = b"".join(
        analyze_documents(auto, DocumentReader(source).text(text, "text"), first_lemma)
    )
    assert output == b"toy-hmm:a toy-pt:ela toy-hmm:a "


@pytest.mark.parametrize(
    ("source", "first", "line"),
    [
        ("jsonl", "", '{"text": "A hang."}\n'),
        ("csv", "text\n", "A hang.\n"),
        ("xml", "<a>", "A <b>hang</b>. "),
        ("vrt", "<a>\n", "A\n.\n"),
    ],
)
def test_an_endless_input_is_streamed(hmm_model, tmp_path, source, first, line):
    def lines():
        yield from enumerate(first.splitlines(keepends=True), 1)
        for number in range(2, 50_000):
            yield from ((number, part) for part in line.splitlines(keepends=True))
        pytest.fail("all of the input was read before any output")

    documents = DocumentReader(source).lines(tmp_path, lines())
    assert list(islice(analyze_documents(lemmata.load(hmm_model), documents, WRITERS["vrt"]), 1))


def test_an_endless_sentence_is_refused_before_it_is_read(hmm_model, tmp_path, monkeypatch):
    def lines():
        yield from enumerate(["kutya " * 1000] * 100, 1)
        pytest.fail("all of the sentence was read")

    monkeypatch.setattr("lemmata.runtime.windows.MAX_SENTENCE_WORDS", 400)
    documents = DocumentReader("text").lines(tmp_path, lines())
    with pytest.raises(lemmata.InputError, match="over 400 words"):
        list(analyze_documents(lemmata.load(hmm_model), documents, WRITERS["terms"]))
