"""A page on loopback that only its own scripts may act on."""

import logging
import secrets
import socket
import threading
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
from flask import Flask, Response, abort, render_template, request
from werkzeug.serving import BaseWSGIServer, make_server

from corpora import BondnerError
from pipelines.reviewing.session import Choice, ReviewSession, Undo, View

T = TypeVar("T")

HOST = "127.0.0.1"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; form-action 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class LocalApp(Flask):
    """It serves `template`, and the actions on names. `action` adds others."""

    def __init__(self, template: str, title: str, session: ReviewSession) -> None:
        super().__init__(__name__)
        self._token, self.turn = secrets.token_urlsafe(), threading.Lock()
        # A foreign name that resolves to this machine would make its pages our own origin.
        self.config |= {"TRUSTED_HOSTS": [HOST, "localhost"], "MAX_CONTENT_LENGTH": 1_000_000}
        self.before_request(self._refuse_other_pages)
        self.after_request(_with_headers)
        for kind in (BondnerError, OSError, msgspec.MsgspecError):
            self.register_error_handler(kind, lambda error: ({"error": str(error)}, 400))
        self.add_url_rule(
            "/", "page", lambda: render_template(template, token=self._token, title=title)
        )
        self.action("/names", View, session.page)
        self.action("/decide", Choice, session.decide)
        self.action("/undo", Undo, session.undo)

    def action(
        self, path: str, kind: type[T], act: Callable[[T], Any], *, is_slow: bool = False
    ) -> None:
        """Actions take turns, but for slow ones, which change nothing."""

        def view() -> Response:
            asked = msgspec.json.decode(request.data, type=kind)
            with threading.Lock() if is_slow else self.turn:
                return Response(msgspec.json.encode(act(asked)), mimetype="application/json")

        self.add_url_rule(path, path, view, methods=["POST"])

    def server_on(self, listener: socket.socket) -> BaseWSGIServer:
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        port = listener.getsockname()[1]
        return make_server(HOST, port, self, threaded=True, fd=listener.fileno())

    def _refuse_other_pages(self) -> None:
        sent = request.headers.get("X-Token", "").encode()
        is_foreign = request.origin not in (None, request.host_url.rstrip("/"))
        is_signed = secrets.compare_digest(sent, self._token.encode())
        if request.method == "POST" and (is_foreign or not is_signed):
            abort(403)


def _with_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response
