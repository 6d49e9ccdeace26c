"""What real servers on the loopback interface do with slow, silent and browser clients."""

import socket
from contextlib import ExitStack, suppress

import pytest
from conftest import running_server
from test_serving import n_queued, opened, wait_until

IMPATIENT = """
from lemmata.app import limits
from lemmata.cli.main import main
limits.SILENCE_SECONDS, limits.BODY_SECONDS = 1, 2
main()
"""
SITE = "https://example.org"


@pytest.fixture(scope="module")
def http(hmm_model):
    options = ("--model", hmm_model, "--max-queue=20", "--max-body-bytes=100000", "--api-key=k")
    origins = "https://Example.org:443/, http://localhost:3000"
    with running_server(*options, LEMMATA_ALLOW_ORIGIN=origins) as (_, client):
        client.headers["X-API-Key"] = "k"
        client.get("/models")
        yield client


@pytest.fixture(scope="module")
def impatient(hmm_model):
    with running_server("--model", hmm_model, program=("-c", IMPATIENT)) as (_, client):
        client.get("/models")
        yield client


def connected(http):
    return socket.create_connection((http.base_url.host, http.base_url.port), timeout=30)


def received(connection):
    """Return all that comes until the server ends the connection."""
    data = bytearray()
    with suppress(ConnectionError):
        while chunk := connection.recv(2**20):
            data += chunk
    return data


def test_headers_have_a_limit_for_each_request(http):
    for _ in range(3):
        assert http.get("/health", headers={"Cookie": "a" * 60_000}).status_code == 200
    for headers in ({"Cookie": "a" * 66_000}, {f"X-{n}": "a" for n in range(7000)}):
        answer = http.get("/health", headers=headers)
        assert (answer.status_code, answer.json()["detail"][0]["loc"]) == (431, ["header"])


@pytest.mark.parametrize(
    ("start", "repeated"),
    [
        (b"GET /", b"a"),
        (b"GET / HTTP/1.1\r\nCookie: ", b"a"),
        (
            b"POST /analyze HTTP/1.1\r\nX-API-Key: k\r\nTransfer-Encoding: chunked\r\n\r\n0\r\nA: ",
            b"a",
        ),
        (b"", b"GET /health HTTP/1.1\r\n\r\n"),
    ],
    ids=["url", "header", "trailer", "pipeline"],
)
def test_an_endless_request_is_cut_off(http, start, repeated):
    with connected(http) as connection, pytest.raises(ConnectionError):
        connection.sendall(start + repeated * (50_000_000 // len(repeated)))
    wait_until(lambda: n_queued(http) == 0)


@pytest.mark.parametrize("n_sentences", [1, 6000])
def test_an_offer_of_http2_does_not_lose_the_body(http, n_sentences):
    headers = {"Content-Type": "text/plain", "Connection": "Upgrade", "Upgrade": "h2c"}
    body = b"A kutya ugat. " * n_sentences
    for content in (body, iter([body])):
        answer = http.post("/analyze?from=text", content=content, headers=headers)
        assert len(answer.json()["sentences"]) == n_sentences


@pytest.mark.parametrize("line", [b"CONNECT x:1 HTTP/1.1", b"\x16\x03\x01", b"GET /\xff HTTP/1.1"])
def test_what_is_no_request_for_a_path_gets_400(http, line):
    with connected(http) as connection:
        connection.sendall(line + b"\r\n\r\n")
        assert received(connection).startswith(b"HTTP/1.1 400")


def test_a_length_may_have_leading_zeros(http):
    with opened(http, f"X-API-Key: k\r\nContent-Length: {13:05000}") as connection:
        connection.sendall(b'{"text": "a"}')
        assert connection.recv(100).startswith(b"HTTP/1.1 200")


@pytest.mark.parametrize(
    ("head", "sent", "n_held", "small_status"),
    [
        ("Content-Length: 100", b"a", 20, 503),
        ("Content-Length: 100000", b"a", 8, 200),
        ("Transfer-Encoding: chunked", b"186a0\r\n" + b"a" * 100_000, 8, 200),
    ],
    ids=["small", "large", "chunked"],
)
def test_unfinished_uploads_count_against_the_queue(http, head, sent, n_held, small_status):
    with ExitStack() as stack:
        for _ in range(n_held):
            stack.enter_context(opened(http, f"X-API-Key: k\r\n{head}")).sendall(sent)
        wait_until(lambda: n_queued(http) == n_held)
        assert http.post("/analyze", content=b'{"text": "a"}'.ljust(90_000)).status_code == 503
        assert http.post("/analyze", json={"text": "a"}).status_code == small_status
        assert http.get("/health").status_code == 200
    wait_until(lambda: n_queued(http) == 0)


def test_silent_connections_are_closed(impatient):
    with connected(impatient) as silent, connected(impatient) as half:
        half.sendall(b"GET /health HTTP/1.1\r\n\r\nGET /hea")
        with opened(impatient, "Content-Length: 10") as no_body:
            assert received(no_body).startswith(b"HTTP/1.1 408")
        assert received(silent) == b""
        assert received(half).count(b"HTTP/1.1") == 1


@pytest.mark.parametrize(
    "head", ["Content-Length: 1000000", "Content-Length: 9000000", "A: b\r\nB"]
)
def test_a_trickle_does_not_keep_a_connection(impatient, head):
    with connected(impatient) as connection, pytest.raises(ConnectionError):
        end = "\r\n\r\n" if "Length" in head else ""
        connection.sendall(f"POST /analyze HTTP/1.1\r\n{head}{end}".encode())
        wait_until(lambda: connection.sendall(b"a"))


def test_an_unread_answer_holds_its_place_until_it_is_dropped(impatient):
    body = b"A kutya ugat. " * 20_000
    with opened(impatient, f"Content-Type: text/plain\r\nContent-Length: {len(body)}") as reader:
        reader.sendall(body)
        head = reader.recv(1000)
        assert head.startswith(b"HTTP/1.1 200")
        assert n_queued(impatient) == 1
        wait_until(lambda: n_queued(impatient) == 0)
        assert len(received(reader)) < int(head.partition(b"content-length:")[2].split()[0]) - 1000


def test_a_trailing_slash_needs_no_absolute_redirect(http):
    assert http.post("/analyze/?to=conllu", json={"text": "a"}).text.startswith("# newdoc")
    assert http.post("/analyze/batch/", json={"texts": []}).json() == {"documents": []}
    assert http.get("/docs/").headers["location"] == "../docs"


def test_an_allowed_origin_passes_the_preflight_and_reads_errors(http, impatient):
    def preflight(client, origin):
        headers = {
            "Origin": origin,
            "X-API-Key": "",
            "Access-Control-Request-Method": "POST",
            "Access-Control-Request-Headers": "authorization,content-type",
        }
        return client.options("/analyze", headers=headers)

    for origin in (SITE, "http://localhost:3000"):
        answer = preflight(http, origin)
        assert (answer.status_code, answer.headers["access-control-allow-origin"]) == (200, origin)
        assert "authorization" in answer.headers["access-control-allow-headers"]
    for client, origin in ((http, "https://example.com"), (impatient, SITE)):
        assert "access-control-allow-origin" not in preflight(client, origin).headers
    for key, text, status in (
        ("k", "a", 200),
        ("", "a", 401),
        ("k", 1, 422),
        ("k", "a" * 10**5, 413),
    ):
        headers = {"Origin": SITE, "X-API-Key": key}
        answer = http.post("/analyze", json={"text": text}, headers=headers)
        assert (answer.status_code, answer.headers["access-control-allow-origin"]) == (status, SITE)
        assert answer.headers["access-control-expose-headers"] == "Retry-After"
