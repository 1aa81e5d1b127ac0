"""Serving the review page on loopback."""

import logging
import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from flask import Flask, Response, abort, render_template, request
from werkzeug.serving import BaseWSGIServer, make_server

from corpora import BondnerError, ReadOptions, corpus_files
from corpora.io import StrPath, display_name
from corpora.outputs import locked, refuse_replacing_input
from corpora.runtime import log
from pipelines.files import labels_in
from pipelines.names import ranked_names, with_predictions
from pipelines.reviewing.decisions import Decisions
from pipelines.reviewing.session import Choice, ReviewSession, View

_HOST = "127.0.0.1"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; form-action 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def review(
    labels: StrPath,
    output: StrPath,
    *,
    model: StrPath | None = None,
    port: int = 8765,
    device: str = "auto",
    reading: ReadOptions | None = None,
) -> None:
    """Serve a page for deciding names until interrupted. Decisions go to the TSV `output`."""
    with serving(labels, Path(output), model, port, device, reading) as server:
        log.info("Decisions are saved at once in %s. Ctrl-C stops.", output)
        print(f"http://{_HOST}:{server.port}/", flush=True)
        server.serve_forever()


@contextmanager
def serving(
    labels: StrPath,
    output: Path,
    model: StrPath | None = None,
    port: int = 0,
    device: str = "auto",
    reading: ReadOptions | None = None,
) -> Iterator[BaseWSGIServer]:
    files = corpus_files(labels)
    if output.suffix.lower() != ".tsv":
        raise BondnerError(f"{output}: decisions go to a .tsv file, so that --kb can read them")
    refuse_replacing_input(output, files)
    with _listening(port) as listener, locked(output):
        decisions = Decisions(output)
        if not (names := ranked_names(with_predictions(labels_in(files, reading), model, device))):
            raise BondnerError(f"{display_name(labels)} holds no name to review")
        app = _app(ReviewSession(names, decisions), output.name)
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        port = listener.getsockname()[1]
        with make_server(_HOST, port, app, threaded=True, fd=listener.fileno()) as server:
            yield server


def _listening(port: int) -> socket.socket:
    """Take the port before the slow work, so that a busy one is refused at once."""
    try:
        return socket.create_server((_HOST, port))
    except (OSError, OverflowError):
        raise BondnerError(f"port {port} is busy, or closed to you; pass another --port") from None


def _app(session: ReviewSession, title: str) -> Flask:
    app, token, turn = Flask(__name__), secrets.token_urlsafe(), threading.Lock()
    # A foreign name that resolves to this machine would make its pages our own origin.
    app.config |= {"TRUSTED_HOSTS": [_HOST, "localhost"], "MAX_CONTENT_LENGTH": 100_000}

    @app.before_request
    def refuse_other_pages() -> None:
        sent = request.headers.get("X-Token", "").encode()
        is_foreign = request.origin not in (None, request.host_url.rstrip("/"))
        if request.method == "POST" and (
            is_foreign or not secrets.compare_digest(sent, token.encode())
        ):
            abort(403)

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    def explain(error: Exception) -> tuple[dict[str, str], int]:
        return {"error": str(error)}, 400

    for kind in (BondnerError, OSError, msgspec.MsgspecError):
        app.register_error_handler(kind, explain)

    @app.get("/")
    def page() -> str:
        return render_template("page.html", token=token, title=title)

    @app.post("/names")
    def names() -> dict[str, Any]:
        with turn:
            return session.page(msgspec.json.decode(request.data, type=View))

    @app.post("/decide")
    def decide() -> dict[str, Any]:
        with turn:
            session.decide(msgspec.json.decode(request.data, type=Choice))
        return {}

    @app.post("/undo")
    def undo() -> dict[str, Any]:
        with turn:
            return {"rank": session.undo()}

    return app
