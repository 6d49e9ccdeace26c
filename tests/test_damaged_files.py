"""Each reader, given a damaged file, has a result or an error of one line that names the file."""

import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_corpus import CONLLU, PLUS

import lemmata
from lemmata import InputError
from lemmata.formats.documents import DocumentReader
from lemmata.formats.gold import GoldCorpus
from lemmata.formats.outputs import WRITERS
from lemmata.formats.table import Table
from lemmata.pipeline.slices import analyze_documents

VERTICAL = '<doc id="1">\n<s>\nVá\tir\tV\nmar\tmar\tN\n</s>\n</doc>\n'
CORPORA = {
    "a.conllu": CONLLU,
    "a.conllup": PLUS,
    "a.vert": VERTICAL,
    "a.tsv": "word\tpos\tlemma\nVá\tV\tir\n\nmar\tN\tmar\n",
    "a.txt": "<s> O_DA mar_CN ._PNT </s>\nSim_ADV\n",
}
TABLES = {"a.csv": 'Title\nform,lemma,pos\nvá,ir,verb\n"3,5",3,\n', "a.tsv": "vá\tir\tVERB\na\tb\n"}
DOCUMENTS = {
    "a.conllu": CONLLU,
    "a.conllup": PLUS,
    "a.txt": "Ela leva do mar.\n\nEla.\n",
    "a.txt.gz": "Ela leva do mar.\n",
    "a.jsonl": '{"id": 1, "text": "Ela \\u00e9 do mar.", "n": [1e3]}\n{"text": ""}\n',
    "a.csv": 'id;text\n1;"Ela ""leva""\ndo mar."\n2;\n',
    "a.xml": '<?xml version="1.0" encoding="utf-8"?>\n<!DOCTYPE a [<!ENTITY e "do">]>\n'
    '<a><doc id="1"><p>Ela <hi>&e;</hi><lb/> mar.</p><!-- b --></doc></a>',
    "a.vrt": VERTICAL,
}
SCRAPS = [
    *'\t\n\r ,;"<>&/#_-=\\{[0\0\u200b\ufeff\x85',
    "\\ud800",
    "</s>",
    "</_>",
    "&#0;",
    "9" * 5000,
]
# Each takes some bytes away at one place, and puts others there.
DAMAGES = st.lists(
    st.tuples(
        st.integers(0, 400),
        st.sampled_from([0, 0, 1, 1, 2, 8, 400]),
        st.sampled_from([b"", b"\xff", *map(str.encode, SCRAPS)]),
    ),
    min_size=1,
    max_size=4,
)


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    folder = tmp_path_factory.mktemp("damaged")

    def run(name, text, damages, read):
        data = gzip.compress(text.encode(), mtime=0) if name.endswith(".gz") else text.encode()
        for at, n_bytes, scrap in damages:
            at %= len(data) + 1
            data = data[:at] + scrap + data[at + n_bytes :]
        (folder / name).write_bytes(data)
        try:
            read(folder / name)
        except InputError as error:
            assert name in str(error)
            assert len(str(error).splitlines()) == 1

    return run


@pytest.fixture(scope="module")
def analyzer(pt_model):
    return lemmata.load(pt_model)


@pytest.mark.parametrize("name", CORPORA)
@given(damages=DAMAGES)
def test_corpora(check, name, damages):
    check(name, CORPORA[name], damages, lambda path: GoldCorpus.read([path]))


@pytest.mark.parametrize("name", TABLES)
@given(damages=DAMAGES)
def test_tables(check, analyzer, name, damages):
    tags = analyzer.corpus.tags
    check(name, TABLES[name], damages, lambda path: Table.read(path).resolved(tags))


@pytest.mark.parametrize("name", DOCUMENTS)
@settings(max_examples=100)
@given(damages=DAMAGES, to=st.sampled_from(list(WRITERS)))
def test_documents(check, analyzer, name, damages, to):
    def convert(path):
        return list(analyze_documents(analyzer, DocumentReader().files([path]), WRITERS[to]))

    check(name, DOCUMENTS[name], damages, convert)
