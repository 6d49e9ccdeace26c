"""Fails unless this container's server answers /health with 200."""

import os
import sys
from http.client import HTTPConnection

port = os.environ.get("LEMMATA_PORT", "")
connection = HTTPConnection("127.0.0.1", int(port) if port.isdecimal() else 8000, timeout=4)
connection.request("GET", "/health")
sys.exit(connection.getresponse().status != 200)
