"""The routes, in this process. test_serving.py runs real servers."""

import conllu
import pytest
from fastapi.testclient import TestClient
from hypothesis import example, given
from hypothesis import strategies as st
from test_corpus import CONLLU

from lemmata.app.models import ModelLoader, ModelPool
from lemmata.app.server import create_app
from lemmata.app.service import Service
from lemmata.app.settings import ServerSettings
from lemmata.model.folder import ModelFolder
from lemmata.runtime.hardware import Hardware

TEXT = "😀 Hangot hallott. Vár."


def service_of(models, load=None, is_ready=True, **settings):
    folders = [ModelFolder.open(model) for model in models]
    pool = ModelPool(folders, load or ModelLoader(Hardware("cpu", 1)).load)
    service = Service(ServerSettings(**settings), pool)
    if is_ready:
        service.start(True)
    return service


def client_of(models, **options):
    return TestClient(create_app(service_of(models, **options)), raise_server_exceptions=False)


@pytest.fixture(scope="module")
def client(hmm_model):
    with client_of(["hu", hmm_model]) as started:
        yield started


def test_text_and_tokens_give_what_the_library_gives(client, hu):
    tokens = [["Hangot", "hallott", "."], []]
    for text in ("", TEXT, f"{TEXT} " * 5000):
        answer = client.post("/analyze", json={"text": text, "alternatives": 2}).json()
        assert answer == hu.analyze(text, alternatives=2).to_dict()
    answer = client.post("/analyze", json={"tokens": tokens}).json()
    assert answer == hu.analyze_tokens(tokens).to_dict()


def test_model_engine_and_lines(client):
    asked = {"text": "a. A\nb", "model": "toy-hmm", "engine": "hmm", "from": "lines"}
    answer = client.post("/analyze", json=asked).json()
    assert (answer["model"], answer["engine"]) == ("toy-hmm", "hmm")
    assert [(s["text"], s["start"]) for s in answer["sentences"]] == [("a. A", 0), ("b", 5)]


@pytest.mark.parametrize("texts", [[], [""], ["Ég az ég.", "", TEXT * 900, "Vár."]])
def test_a_batch_keeps_its_order(client, hu, texts):
    answer = client.post("/analyze/batch?model=hu", json={"texts": texts}).json()
    assert answer == {"documents": [hu.analyze(text).to_dict() for text in texts]}


def test_an_id_of_any_size_comes_back(client):
    answer = client.post("/analyze/batch", json={"texts": ["A hang."], "ids": [2**70]})
    assert answer.json()["documents"][0]["id"] == 2**70


def test_a_batch_as_conllu_marks_its_documents(client):
    answer = client.post("/analyze/batch?to=conllu", json={"texts": ["Ég. Vár.", "", "Esik."]})
    assert [s.metadata.get("newdoc id") for s in conllu.parse(answer.text)] == ["1", None, "3"]


def test_a_batch_of_corpora_marks_its_documents_and_keeps_their_own_ids(client):
    word = "1\tÉg" + "\t_" * 8 + "\n\n"
    plus = "# global.columns = ID FORM\n1\tÉg\n\n"
    vertical = "form\tlemma\tupos\nÉg\tég\tNOUN\n"
    texts = [word * 2, "", f"# newdoc id = own\n{word}", f"# newdoc\n{word}", vertical, plus]
    answer = client.post("/analyze/batch?from=conllu&to=conllu", json={"texts": texts}).text
    blocks = [block.splitlines() for block in answer.strip().split("\n\n")]
    marks = [[x.removeprefix("# newdoc id = ") for x in b if "newdoc" in x] for b in blocks]
    assert marks == [["1"], [], ["own"], ["# newdoc"], ["5"], ["6"]]
    assert blocks[-1][0].startswith("# global.columns")


@pytest.fixture(scope="module")
def bilingual(hmm_model, pt_model):
    with client_of([hmm_model, pt_model]) as started:
        yield started


def test_each_text_of_a_batch_gets_its_language_and_keeps_its_id(bilingual):
    asked = {"texts": ["Ela leva o livro.", "", "A kutya vár."], "ids": ["a", 7, "a"]}
    documents = bilingual.post("/analyze/batch", json=asked).json()["documents"]
    found = [(document["id"], document["model"]) for document in documents]
    assert found == [("a", "toy-pt"), (7, "toy-hmm"), ("a", "toy-hmm")]
    named = bilingual.post("/analyze/batch?model=toy-hmm", json=asked).json()["documents"]
    assert {document["model"] for document in named} == {"toy-hmm"}
    refused = bilingual.post("/analyze/batch", json=asked | {"ids": ["a"]})
    assert (refused.status_code, "'ids' has 1" in refused.text) == (422, True)


def test_a_large_batch_gets_each_texts_language(bilingual):
    texts = ["Ela leva o livro.", "A kutya vár.", "A kutya vár."] * 400
    documents = bilingual.post("/analyze/batch", json={"texts": texts}).json()["documents"]
    assert [document["model"] for document in documents] == ["toy-pt", "toy-hmm", "toy-hmm"] * 400


def test_a_second_model_of_a_language_must_be_named(client):
    assert client.post("/analyze", json={"text": "A kutya vár ablakot."}).json()["model"] == "hu"


@pytest.mark.parametrize("to", ["conllu", "jsonl", "csv", "vrt", "vertical", "terms"])
def test_every_format_is_the_commands(client, cli, hmm_model, to):
    texts = {"text": "A kutya vár.\n\nA hang.", "tokens": "A kutya , vár\n", "vrt": "A\nhang\n"}
    texts["xml"] = '<a><doc id="x">A <hi>hang</hi>.</doc><doc id="y">A vár.</doc></a>'
    command = ["analyze", "--model", hmm_model, "--to", to, "--from"]
    for source, text in texts.items():
        answer = client.post(f"/analyze?model=toy-hmm&from={source}&to={to}", json={"text": text})
        assert answer.content.decode() == cli(*command, source, "--text", text).out
    batch = {"texts": ["A hang.", "", "=A1 vár."], "ids": ["x", "y", "z"]}
    answer = client.post(f"/analyze/batch?model=toy-hmm&to={to}", json=batch).content.decode()
    table = "id,text\nx,A hang.\ny,\nz,=A1 vár.\n"
    assert answer == cli(*command, "csv", "--text", table).out


def test_json_has_one_document_for_each_text_of_markup(bilingual):
    xml = "<a><doc>Ela leva o livro</doc><doc>Ela espera</doc></a>"
    answer = bilingual.post("/analyze/batch?from=xml", json={"texts": [xml, "<a/>"]}).json()
    found = [(x["model"], [s["text"] for s in x["sentences"]]) for x in answer["documents"]]
    assert found == [("toy-pt", ["Ela leva o livro", "Ela espera"]), ("toy-hmm", [])]
    refused = bilingual.post("/analyze/batch?from=xml", json={"texts": [xml, "<a>\n</b>"]})
    assert (refused.status_code, "texts[1], line 2" in refused.text) == (422, True)


def test_a_requests_lexicon_keeps_its_forms_whole_and_need_fit_only_one_model(bilingual):
    lexicon = [{"form": "C++/CLI", "lemma": "cli"}, {"form": "vár", "lemma": "x", "tags": "/V"}]
    asked = {"text": "Ela leva o C++/CLI.", "lexicon": lexicon, "to": "terms"}
    assert bilingual.post("/analyze", json=asked).text == "ela levar o cli\n"
    for change in ({"model": "toy-pt"}, {"lexicon": [lexicon[0], lexicon[1] | {"tags": "VREB"}]}):
        refused = bilingual.post("/analyze", json=asked | change)
        assert (refused.status_code, "lexicon[1]" in refused.text) == (422, True)


def test_a_servers_lexicon_must_fit_one_of_its_models(cli, hmm_model, pt_model, tmp_path):
    (tmp_path / "own.tsv").write_text("vár\tx\t/V\nleva\ty\tVREB\n", "utf-8")
    options = ["--model", hmm_model, "--model", pt_model, "--lexicon", tmp_path / "own.tsv"]
    assert "own.tsv, line 2" in cli("serve", "--port=0", *options).refusal()


def test_a_sentence_past_the_limit_is_refused(client, monkeypatch):
    monkeypatch.setattr("lemmata.runtime.windows.MAX_SENTENCE_WORDS", 400)
    refused = client.post("/analyze", json={"tokens": [["a"] * 401]})
    assert (refused.status_code, "over 400 words" in refused.text) == (422, True)


def test_a_requests_lexicon_wins_for_that_request_alone(client):
    lexicon = [{"form": "hangot", "lemma": "HANG"}, {"form": "vár", "lemma": "x", "tags": "ADP"}]

    def lemmas(**fields):
        answer = client.post("/analyze", json={"text": "Hangot vár."} | fields).json()
        return [word["lemma"] for word in answer["sentences"][0]["words"]]

    assert (lemmas(lexicon=lexicon), lemmas()) == (["HANG", "vár", "."], ["hang", "vár", "."])


def test_plain_text_in_any_charset_and_conllu_on_request(client, cli):
    text = "Őzet látott."
    expected = cli("analyze", "--text", text).out
    for charset in ("utf-8", "windows-1250"):
        headers = {"Content-Type": f"text/plain; charset={charset}", "Accept": "text/x-conllu"}
        answer = client.post("/analyze", content=text.encode(charset), headers=headers)
        assert (answer.text, answer.headers["content-type"][:13]) == (expected, "text/x-conllu")


def test_a_conllu_body_comes_back_annotated(client, cli):
    headers = {"Content-Type": "text/x-conllu"}
    answer = client.post("/analyze?to=conllu", content=CONLLU, headers=headers)
    assert answer.text == cli("analyze", "--model=hu", "--from=conllu", "--text", CONLLU).out
    assert client.post("/analyze", content=CONLLU, headers=headers).json()["sentences"]
    refused = client.post("/analyze", content=CONLLU + "1\ta\n", headers=headers)
    assert (refused.status_code, "line" in refused.text) == (422, True)


@pytest.mark.parametrize(
    ("body", "named"),
    [
        (b"{}", "'text' and 'tokens'"),
        (b'{"text": "a", "tokens": []}', "'text' and 'tokens'"),
        (b'{"text": 5}', '"text"'),
        (b'{"txet": "a"}', '"txet"'),
        (b'{"text": "a", "lexicon": [{"form": "a", "lemma": "a", "x": 1}]}', '"lexicon",0,"x"'),
        (b'{"tokens": ["a"]}', '"tokens",0'),
        (b'{"tokens": [["a", ""]]}', '"tokens",0,1'),
        (b'{"tokens": [["a\\nb"]], "to": "conllu"}', "tokens[0]"),
        (b'{"text": "a", "model": "../hu"}', '"model"'),
        (b'{"text": "a", "engine": "hmm"}', '"engine"'),
        (b'{"text": "a", "alternatives": -1}', '"alternatives"'),
        (b'{"text": "a", "from": "pdf"}', '"from"'),
        (b'{"text": "a", "lexicon": [{"form": "a", "lemma": ""}]}', '"lexicon",0,"lemma"'),
        (b'{"text": "\\ud800"}', "Invalid JSON"),
        (b'{"text": "\xff"}', "Invalid JSON"),
        pytest.param(b"[" * 100_000, "Invalid JSON", id="deep"),
    ],
)
def test_a_bad_request_names_the_field(client, body, named):
    response = client.post("/analyze", content=body)
    assert response.status_code == 422
    assert named in response.text


@pytest.mark.parametrize(
    ("query", "charset", "status"),
    [("", "utf-8", 422), ("", "idna", 415), ("?to=x", "latin1", 422)],
)
def test_bad_plain_text(client, query, charset, status):
    headers = {"Content-Type": f"text/plain; charset={charset}"}
    assert client.post(f"/analyze{query}", content=b"\xff", headers=headers).status_code == status


@pytest.mark.parametrize("path", ["/analyze", "/analyze/batch"])
@pytest.mark.parametrize("query", ["language=de", "modle=de", "layout=lines", "to=json&to=conllu"])
def test_an_unknown_or_repeated_query_parameter_is_named(client, path, query):
    answer = client.post(f"{path}?model=hu&{query}", json={"text": "a"})
    assert answer.status_code == 422
    assert [x["loc"] for x in answer.json()["detail"]] == [["query", query.partition("=")[0]]]


HEADER_PARTS = [*"; = \" * *0* *1 , / % ' \\ ( é charset utf-8 idna Bearer 0".split(), " "]


@given(
    st.sampled_from(["Content-Type", "Accept", "Authorization", "Host", "Origin"]),
    st.lists(st.sampled_from(HEADER_PARTS), max_size=12).map("".join),
)
@example("Content-Type", "; charset*0*=a; charset*=b")
@example("Content-Type", "; charset*=\0''a")
def test_no_header_gives_a_server_error(client, name, value):
    headers = {name: f"text/plain{value}".encode("latin-1")}
    answer = client.post("/analyze/", content='{"text": "a"}', headers=headers)
    assert answer.status_code in (200, 415)


@pytest.mark.parametrize("parameters", [';CharSet="CP1250"', '; x="a;charset=b"; charset=cp1250 '])
def test_a_charset_is_found_among_other_parameters(client, parameters):
    headers = {"Content-Type": f"Text/Plain{parameters}"}
    answer = client.post("/analyze", content="Őz".encode("cp1250"), headers=headers)
    assert answer.json()["sentences"][0]["text"] == "Őz"


def test_an_allowed_origin_can_read_even_a_server_error(hmm_model):
    site = "https://example.org"
    with client_of([hmm_model], load=lambda _: {}, allow_origin=[site]) as broken:
        answer = broken.post("/analyze", json={"text": "a"}, headers={"Origin": site})
    assert (answer.status_code, answer.headers["access-control-allow-origin"]) == (500, site)


def test_a_huge_sentence_and_a_huge_token(client):
    tokens = [["kutya", "vár"] * 10_000, ["x" * 50_000]]
    sentences = client.post("/analyze", json={"tokens": tokens}).json()["sentences"]
    assert [len(sentence["words"]) for sentence in sentences] == [20_000, 1]


def test_models_metrics_and_schema(client):
    client.post("/analyze", json={"text": "titok"})
    client.get("/titok")
    assert [m["name"] for m in client.get("/models").json()["models"]] == ["hu", "toy-hmm"]
    metrics = client.get("/metrics").text
    assert 'lemmata_requests_total{path="/analyze",status="200"}' in metrics
    assert 'lemmata_words_total{engine="hybrid",model="hu"}' in metrics
    assert "titok" not in metrics
    schema = client.get("/openapi.json").json()
    assert "confidence" in schema["components"]["schemas"]["Word"]["properties"]
    for path in ("/analyze", "/analyze/batch"):
        body = schema["paths"][path]["post"]["requestBody"]["content"]["application/json"]
        assert {client.post(path, json=x).status_code for x in body["schema"]["examples"]} == {200}


def test_health_is_503_until_the_models_are_loaded(client):
    with client_of(["hu"], is_ready=False) as loading:
        answer = loading.get("/health")
    assert (answer.status_code, answer.json()["status"]) == (503, "loading")
    assert client.get("/health").json() == {"status": "ok", "models": ["hu", "toy-hmm"]}


def test_an_api_key_guards_all_but_health_and_the_page(hmm_model):
    statuses = dict.fromkeys(["/health", "/", "/docs", "/static/main.js", "/openapi.json"], 200)
    statuses |= dict.fromkeys(["/models", "/models/", "/metrics"], 401)
    with client_of([hmm_model], api_key="k3y") as guarded:
        for path, status in statuses.items():
            assert guarded.get(path).status_code == status
        attempts = [{}, {"X-API-Key": "k3"}, {"X-API-Key": "k3y"}, {"Authorization": "Bearer k3y"}]
        answers = [guarded.post("/analyze", json={"text": "a"}, headers=h) for h in attempts]
        assert [answer.status_code for answer in answers] == [401, 401, 200, 200]
