"""XML and vrt keep their elements, and `--to vrt` is well-formed."""

import json
from xml.etree import ElementTree
from xml.parsers import expat
from xml.sax.saxutils import escape, quoteattr

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_corpus import CONLLU

import lemmata
from lemmata import InputError
from lemmata.formats.documents import DocumentReader
from lemmata.formats.outputs import WRITERS
from lemmata.pipeline.slices import analyze_documents


@pytest.fixture(scope="module")
def convert(pt_model):
    analyzer = lemmata.load(pt_model)

    def run(text, source="xml", to="vrt"):
        documents = DocumentReader(source).text(text, f"a.{source}")
        return b"".join(analyze_documents(analyzer, documents, WRITERS[to])).decode()

    return run


def first_column(vrt):
    return [line.partition("\t")[0] for line in vrt.splitlines()]


def sentences(jsonl):
    return [json.loads(line)["text"] for line in jsonl.splitlines()]


def content(xml):
    """The elements other than `<s>`, their attributes, and each character that is no space."""
    found = []
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda *tag: tag == ("s", {}) or found.append(tag)
    parser.EndElementHandler = lambda name: name == "s" or found.append((name, None))
    parser.CharacterDataHandler = lambda text: found.extend("".join(text.split()))
    parser.Parse(xml, True)
    return found


WORDS = ["Ela", "leva", "do", "o", "livro", ".", ". ", "! ", " ", " ", "\n", "\n\n", "&", "<", '"']
TEXTS = st.lists(st.sampled_from([*WORDS, "li-\nvro", "e\u0301", "\xa0", "]]>"]), max_size=8).map(
    "".join
) | st.text(st.characters(categories=["L", "M", "N", "P", "S", "Z"]), max_size=5)


def elements(children):
    def element(name, attributes, inner):
        written = "".join(f" {key}={quoteattr(value)}" for key, value in attributes.items())
        return f"<{name}{written}>{''.join(inner)}</{name}>"

    return st.builds(
        element,
        st.sampled_from(["doc", "p", "hi", "name", "lb", "note", "field", "s", "t:w"]),
        st.dictionaries(st.sampled_from(["id", "n", "break"]), TEXTS | st.just("no"), max_size=2),
        st.lists(children, max_size=5),
    ).filter(lambda xml: not xml.startswith("<s "))


XML = elements(st.recursive(TEXTS.map(escape) | st.just("<!-- a\nb -->"), elements, max_leaves=15))


@settings(max_examples=200)
@given(XML)
def test_without_its_annotation_vrt_is_the_input(convert, xml):
    xml = f"<root>{xml}</root>"
    vrt = convert(xml)
    ElementTree.fromstring(vrt.replace("t:w", "w"))
    assert content("\n".join(first_column(vrt))) == content(xml)
    n_open = 0
    for line in vrt.splitlines():
        n_open += (line == "<s>") - (line == "</s>")
        assert line.startswith("<") or (n_open and line.count("\t") == 4)
    assert content("\n".join(first_column(convert(vrt, "vrt")))) == content(xml)


def test_sentences_lie_in_blocks_and_around_inline_elements(convert):
    xml = '<TEI n="1&amp;2"><head>Ela</head>'
    xml += "<p><name>Ela</name> leva<lb/>do <hi>carro.</hi> Ela.</p></TEI>"
    assert first_column(convert(xml)) == [
        '<TEI n="1&amp;2">',
        *"<head> <s> Ela </s> </head> <p> <s> <name> Ela </name> leva <lb/> do".split(),
        *"<hi> carro . </hi> </s> <s> Ela . </s> </p> </TEI>".split(),
    ]


@pytest.mark.parametrize(
    ("xml", "expected"),
    [
        ("<r><title>Ela leva</title><author>o livro</author></r>", ["Ela leva", "o livro"]),
        ("<r><a1>Ela</a1><name>leva</name></r>", ["Ela", "leva"]),
        ("<p>Ela <x>leva</x>, o\n  <lb/>\n  livro.</p>", ["Ela leva, o livro."]),
        ("<p><x>Ela</x> leva.</p>", ["Ela leva."]),
        ('<p><hi>E</hi>la le\n<lb break="no"/>va.</p>', ["Ela leva."]),
        ("<p><s><w>Ela</w><w>leva</w><pc>.</pc> Ela</s><s>o</s></p>", ["Ela leva. Ela", "o"]),
        ('<!DOCTYPE p SYSTEM "p.dtd" [<!ENTITY e "Ela">]><p>&e; l&eacute;</p>', ["Ela lé"]),
    ],
)
def test_where_elements_part_sentences_and_words(convert, xml, expected):
    assert sentences(convert(xml, to="jsonl")) == expected


@pytest.mark.parametrize(
    ("text", "source"), [("Ela leva do carro.", "text"), ("Ela\nleva\ndo\ncarro\n.", "vrt")]
)
def test_a_contraction_is_one_line(convert, text, source):
    vrt = convert(text, source)
    assert "\ndo\tde+o\tADP+DET\t_+_\t_+Gender=Masc|Number=Sing\n" in vrt
    assert len(ElementTree.fromstring(vrt).findall("doc/p/s")) == 1


def test_a_corpus_keeps_its_written_tokens_and_ids(convert):
    lines = first_column(convert(CONLLU, "conllu"))
    assert lines[1:7] == ['<doc id="d1">', "<p>", "<s>", "Vá", "ao", "mar"]


def test_documents_are_named_by_their_elements(convert):
    xml = '<TEI><text id="a">Ela</text><text id="b"><text>Ela</text></text></TEI>'
    assert [json.loads(s)["doc_id"] for s in convert(xml, to="jsonl").splitlines()] == ["a", "b"]


def test_vrt_keeps_its_elements_and_sentences(convert):
    vrt = '<doc id="A & B">\n<s n="1">\nEla\tPRON\n.\n&\n<\n&lt;3\n</s>\n</doc>\n'
    vrt += '<doc id="2">\n</doc>\n'
    assert first_column(convert(vrt, "vrt")) == [
        *('<doc id="A &amp; B">', '<s n="1">', "Ela", ".", "&amp;", "&lt;", "&lt;3", "</s>"),
        *("</doc>", '<doc id="2">', "</doc>"),
    ]
    assert convert(vrt, "vrt", "conllu").startswith("# newdoc id = A & B\n")


def test_one_token_a_line_is_divided_into_sentences(convert):
    tokens = '" Ela leva . " Dr. Ela ! ! Ela  o livro'.replace(" ", "\n")
    expected = ['" Ela leva . "', "Dr. Ela ! !", "Ela", "o livro"]
    assert sentences(convert(tokens, "vrt", "jsonl")) == expected


def test_several_files_have_one_root_and_their_declared_encodings(cli, pt_model, tmp_path):
    for encoding in ("ISO-8859-1", "UTF-16"):
        xml = f'<?xml version="1.0" encoding="{encoding}"?><p>Vá</p>'
        (tmp_path / f"{encoding}.xml").write_bytes(xml.encode(encoding))
    root = ElementTree.fromstring(cli("analyze", tmp_path, "--model", pt_model, "--to", "vrt").out)
    assert [s.text.split()[0] for s in root.findall("file/p/s")] == ["Vá", "Vá"]


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("source", "text", "problem"),
    [
        ("xml", "<a>\n<b>\n</a>", "line 3: not well-formed XML: mismatched tag; <b> of line 2"),
        ("xml", "<a>\nA & B</a>", "line 2: not well-formed XML"),
        ("xml", "<a>\nEla", "line 2: .*<a> of line 1 is open"),
        ("xml", '<!DOCTYPE a [<!ENTITY e SYSTEM "e.txt">]>\n<a>&e;</a>', "line 2: an external"),
        ("xml", f'<!DOCTYPE a [<!ENTITY e0 "{" " * 99}">{LAUGHS}]><a>&e9;</a>', "line 1: entities"),
        ("vrt", "<doc>\nEla\n<s>\n</doc>\n", "line 4: .*<s> of line 3 is open"),
        ("vrt", "Ela\n<doc>\nEla\n", "line 2: <doc> is never closed"),
        ("vrt", 'Ela\n<doc id="1"\nEla\n', "line 2: a tag must be whole"),
        ("vrt", "Ela\n<s>Ela</s>\n", "line 2: a tag must be"),
    ],
)
def test_a_malformed_element_names_file_and_line(convert, source, text, problem):
    with pytest.raises(InputError, match=f"a.{source}, {problem}"):
        convert(text, source)
