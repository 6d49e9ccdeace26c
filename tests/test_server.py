import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from fastapi.testclient import TestClient

import lemmata
from lemmata.app.server import MAX_BODY_BYTES, create_app


@pytest.fixture(scope="module")
def client(hu, hmm_model):
    return TestClient(create_app([hu, lemmata.load(hmm_model)]))


def test_text_and_tokens_give_what_the_library_gives(client, hu):
    text, tokens = "😀 Hangot hallott. Vár.", [["Hangot", "hallott", "."]]
    answer = client.post("/analyze", json={"text": text, "alternatives": 2}).json()
    assert answer == hu.analyze(text, alternatives=2).to_dict()
    assert (
        client.post("/analyze", json={"tokens": tokens}).json()
        == hu.analyze_tokens(tokens).to_dict()
    )


def test_model_engine_and_lines(client):
    asked = {"text": "a. A\nb", "model": "toy-hmm", "engine": "hmm", "from": "lines"}
    answer = client.post("/analyze", json=asked).json()
    assert (answer["model"], answer["engine"]) == ("toy-hmm", "hmm")
    assert [(s["text"], s["start"]) for s in answer["sentences"]] == [("a. A", 0), ("b", 5)]


@pytest.mark.parametrize(
    ("body", "named"),
    [
        (b"{}", "'text' and 'tokens'"),
        (b'{"text": "a", "tokens": []}', "'text' and 'tokens'"),
        (b'{"text": 5}', '"text"'),
        (b'{"txet": "a"}', '"txet"'),
        (b'{"tokens": ["a"]}', '"tokens",0'),
        (b'{"tokens": [["a", ""]]}', '"tokens",0,1'),
        (b'{"text": "a", "model": "../hu"}', '"model"'),
        (b'{"text": "a", "engine": "hmm"}', '"engine"'),
        (b'{"text": "a", "alternatives": -1}', '"alternatives"'),
        (b'{"text": "a", "from": "xml"}', '"from"'),
        (b'{"text": "\\ud800"}', "Invalid JSON"),
        (b'{"text": "\xff"}', "Invalid JSON"),
        pytest.param(b"[" * 100_000, "Invalid JSON", id="deep"),
    ],
)
def test_a_bad_request_names_the_field(client, body, named):
    response = client.post("/analyze", content=body)
    assert response.status_code == 422
    assert named in response.text


def test_a_body_over_the_limit(client):
    assert client.post("/analyze", json={"text": "a" * MAX_BODY_BYTES}).status_code == 413


def test_the_schema_is_typed(client):
    schema = client.get("/openapi.json").json()
    assert "confidence" in schema["components"]["schemas"]["Word"]["properties"]
    request = schema["paths"]["/analyze"]["post"]["requestBody"]["content"]["application/json"]
    assert "tokens" in request["schema"]["properties"]


def test_a_real_server_answers_concurrent_requests_and_logs_no_text(cli, spawn, hu):
    server = spawn("lemmata", "serve", "--port", 0, "--device", "cpu", stderr=subprocess.PIPE)
    address = server.stderr.readline().split()[-1]
    assert address.startswith("http://127.0.0.1:")
    texts = [f"A titkos {number}. ügynököt keresték." for number in range(24)]
    with (
        httpx.Client(base_url=address, trust_env=False, timeout=60) as http,
        ThreadPoolExecutor(6) as pool,
    ):
        assert http.get("/health").json()["status"] == "ok"
        answers = pool.map(
            lambda text: http.post("/analyze?titkos", json={"text": text}).json(), texts
        )
        assert list(answers) == [hu.analyze(text).to_dict() for text in texts]
    assert "cannot listen" in cli("serve", "--port", address.rpartition(":")[2]).refusal()
    server.send_signal(signal.SIGTERM)
    assert "titkos" not in server.stderr.read()
