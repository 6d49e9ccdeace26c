import logging
import socket
from argparse import ArgumentParser, Namespace

from lemmata.analyzer import load
from lemmata.cli.options import add_hardware
from lemmata.errors import SetupError
from lemmata.runtime.folder import ModelFolder, bundled_names

logger = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1")
    parser.add_argument("--port", type=int, default=8000, help="default: 8000; 0 picks a free one")
    parser.add_argument(
        "--model", action="append", help="may be repeated (default: every bundled model)"
    )
    add_hardware(parser)


def run(arguments: Namespace) -> None:
    """Answer POST /analyze over HTTP."""
    import uvicorn

    from lemmata.app.server import create_app

    analyzers = [
        load(model, engine, arguments.device, arguments.threads)
        for model in dict.fromkeys(arguments.model or bundled_names())
        for engine in ModelFolder.open(model).card.engines
    ]
    app = create_app(analyzers)
    host = arguments.host
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, arguments.port), family=family)
    except (OSError, OverflowError) as error:
        raise SetupError(f"cannot listen on {host} port {arguments.port}: {error}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    logger.info("listening on http://%s:%d", host, listener.getsockname()[1])
    # An access log would hold whatever users put in a URL.
    uvicorn.Server(uvicorn.Config(app, access_log=False, log_level="warning")).run([listener])
