"""Checks a plain install: the command, each bundled model and engine, and the server."""

import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import lemmata
from lemmata.model.folder import bundled_names

TEXT = "Hangot hallott az ember."
COMMAND = Path(sys.executable).with_name("lemmata")

assert not find_spec("torch")

printed = subprocess.check_output([COMMAND, "analyze", "--text", TEXT, "--to", "vertical"])
assert b"Hangot\thang\t" in printed

for model in bundled_names():
    for engine in lemmata.load(model).card.engines:
        assert lemmata.load(model, engine).analyze(TEXT).words[-1].upos == "PUNCT"

with subprocess.Popen([COMMAND, "serve", "--port=0"], stderr=subprocess.PIPE, text=True) as server:
    try:
        address = server.stderr.readline().split()[-1]
        assert address.startswith("http://127.0.0.1:")
        http = build_opener(ProxyHandler({}))
        body, headers = json.dumps({"text": TEXT}).encode(), {"Content-Type": "application/json"}
        assert any("ready" in line for line in server.stderr)
        answer = json.load(http.open(Request(f"{address}/analyze", body, headers), timeout=60))
        assert answer["sentences"][0]["words"][0]["lemma"] == "hang"
        assert "/analyze" in json.load(http.open(f"{address}/openapi.json", timeout=60))["paths"]
    finally:
        server.terminate()
