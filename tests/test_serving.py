"""Real servers, on the loopback interface."""

import shutil
import signal
import socket
import subprocess
import sys
import time
from argparse import ArgumentParser
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
from conftest import running_server

from lemmata.app import processes
from lemmata.cli import serve


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def n_queued(http):
    return float(http.get("/metrics").text.partition("\nlemmata_queued_requests ")[2].split()[0])


def is_listening(server, port):
    parent = psutil.Process(server.pid)
    for process in (parent, *parent.children()):
        with suppress(psutil.NoSuchProcess):
            if any(
                x.status == "LISTEN" and x.laddr.port == port for x in process.net_connections()
            ):
                return True
    return False


def opened(http, head):
    connection = socket.create_connection((http.base_url.host, http.base_url.port), timeout=30)
    connection.sendall(f"POST /analyze HTTP/1.1\r\nHost: x\r\n{head}\r\n\r\n".encode())
    return connection


@pytest.mark.parametrize("workers", [1, 2])
def test_concurrent_requests_a_clean_stop_and_no_text_in_the_log(cli, hu, workers):
    texts = [f"A titkos {number}. ügynököt keresték." for number in range(24)]
    with (
        running_server("--model", "hu", "--workers", workers) as (server, http),
        ThreadPoolExecutor(6) as pool,
    ):

        def post(text):
            return http.post("/analyze", json={"text": text}).json()

        assert list(pool.map(post, texts)) == [hu.analyze(text).to_dict() for text in texts]
        assert http.post("/analyze?titkos", json={"text": "a"}).status_code == 422
        assert 'path="/analyze",status="200"} 24.0' in http.get("/metrics").text
        assert "cannot listen" in cli("serve", "--port", http.base_url.port).refusal()

        body = b"A titkos kutya ugat. " * 3000
        head = f"Content-Type: text/plain\r\nContent-Length: {len(body)}"
        with opened(http, head) as accepted:
            wait_until(lambda: n_queued(http) == 1)
            server.send_signal(signal.SIGTERM)
            wait_until(lambda: not is_listening(server, http.base_url.port))
            accepted.sendall(body)
            assert accepted.makefile("rb").read().count(b'"form":"ugat"') == 3000
        assert server.wait(60) == 0
        assert "titkos" not in server.stderr.read()


def test_a_large_body_is_refused_before_it_has_all_come(hmm_model):
    variables = {"LEMMATA_MODEL": str(hmm_model), "LEMMATA_MAX_BODY_BYTES": "1000"}
    with running_server(**variables) as (_, http):
        with opened(http, "Content-Length: 1001") as declared:
            assert declared.recv(100).startswith(b"HTTP/1.1 413")
        with opened(http, "Transfer-Encoding: chunked") as chunked:
            chunked.sendall(b"400\r\n" + b"a" * 1024 + b"\r\n")
            assert chunked.recv(100).startswith(b"HTTP/1.1 413")
        assert http.post("/analyze", json={"text": "a"}).json()["model"] == "toy-hmm"


def test_a_closed_connection_ends_its_work(hmm_model):
    body = "A kutya vár hangot. ".encode() * 90_000
    with running_server("--model", hmm_model) as (_, http):
        with opened(http, f"Content-Type: text/plain\r\nContent-Length: {len(body)}") as leaving:
            leaving.sendall(body)
            wait_until(lambda: n_queued(http) == 1)
            # As large a body is parsed after it, so its work has begun when this is answered.
            http.post("/analyze", content=b'{"text": ""}'.ljust(len(body)))
        wait_until(lambda: 'status="499"' in http.get("/metrics").text)
        counts = [x for x in http.get("/metrics").text.splitlines() if "words_total{" in x]
        assert float(counts[0].split()[-1]) < 450_000


@pytest.mark.parametrize(("workers", "is_default"), [(1, True), (1, False), (2, False)])
def test_a_damaged_model_ends_the_server(hmm_model, tmp_path, workers, is_default):
    shutil.copytree(hmm_model, tmp_path / "m")
    next(iter(sorted((tmp_path / "m").glob("hmm/*")))).write_bytes(b"x")
    models = [f"--model={hmm_model}", f"--model={tmp_path / 'm'}"][:: -1 if is_default else 1]
    with running_server(*models, "--workers", workers) as (server, _):
        assert server.wait(60) == 1
        log = server.stderr.read()
    assert "is damaged" in log
    assert "ready" not in log
    assert "Traceback" not in log


def test_a_further_model_is_checked_at_the_start_and_read_on_demand(hmm_model, pt_model, tmp_path):
    shutil.copytree(pt_model, tmp_path / "pt")
    with running_server("--model", hmm_model, "--model", tmp_path / "pt") as (_, http):
        wait_until(lambda: http.get("/health").status_code == 200)
        assert http.get("/health").json()["models"] == ["toy-hmm", "pt"]
        (tmp_path / "pt").rename(tmp_path / "away")
        assert http.post("/analyze?model=pt", json={"text": "a"}).status_code == 503
        assert http.post("/analyze", json={"text": "a"}).status_code == 200
        (tmp_path / "away").rename(tmp_path / "pt")
        assert http.post("/analyze?model=pt", json={"text": "a"}).json()["model"] == "pt"


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGKILL])
def test_a_worker_that_ends_fails_the_server(hmm_model, signal_number):
    with running_server("--model", hmm_model, "--workers", 2) as (server, _):
        assert all("ready" in server.stderr.readline() for _ in range(2))
        children = psutil.Process(server.pid).children()
        workers = [child for child in children if "--multiprocessing-fork" in child.cmdline()]
        workers[0].send_signal(signal_number)
        assert server.wait(60) == 1
        assert not workers[1].is_running()
        assert "a worker process ended" in server.stderr.read()


def test_zero_workers_are_as_many_as_the_usable_cores(hmm_model, cli, monkeypatch):
    started = []
    monkeypatch.setattr(processes, "usable_cores", lambda: 3)
    monkeypatch.setattr(processes, "_supervise", lambda _, n_workers, __: started.append(n_workers))
    assert cli("serve", "--model", hmm_model, "--port=0", "--workers=0").status == 0
    assert started == [3]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PORT", "x"),
        ("WORKERS", "-1"),
        ("API_KEY", ""),
        ("ALLOW_ORIGIN", "example.org"),
        ("ALLOW_ORIGIN", "https://example.org/page"),
        ("ALLOW_ORIGIN", "https://*.example.org"),
    ],
)
def test_a_bad_variable_is_named(cli, monkeypatch, name, value):
    monkeypatch.setenv(f"LEMMATA_{name}", value)
    assert f"LEMMATA_{name}" in cli("serve", "--model", "none").refusal()


def settings_of(*options):
    parser = ArgumentParser()
    serve.add_arguments(parser)
    return serve.read_settings(parser.parse_args(options))


def test_variables_fill_in_for_options(monkeypatch):
    variables = {"MODEL": "de, pt,hu", "PORT": "tcp://10.0.0.1:80", "HOST": "", "MAX_QUEUE": "7"}
    for name, value in (variables | {"WORKERS": "x", "API_KEY": ""}).items():
        monkeypatch.setenv(f"LEMMATA_{name}", value)
    settings = settings_of("--workers=3", "--api-key=k")
    assert (settings.model, settings.max_queue) == (["de", "pt", "hu"], 7)
    assert (settings.host, settings.port, settings.workers) == ("127.0.0.1", 8000, 3)
    assert settings_of("--workers=3", "--api-key=k", "--model=a,b").model == ["a,b"]


def test_schemathesis_finds_no_server_error(tmp_path):
    with running_server("--model", "hu") as (_, http):
        http.get("/models")
        checks = "not_a_server_error,response_schema_conformance,content_type_conformance"
        command = [sys.executable, "-c", "from schemathesis.cli import schemathesis as s; s()"]
        options = ["--checks", checks, "--seed", "1", "-n", "40", "--phases", "examples,fuzzing"]
        run = subprocess.run(
            [*command, "run", f"{http.base_url}/openapi.json", *options],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        assert run.returncode == 0, run.stdout[-4000:]
