"""HTTP servers on loopback: one that runs a function, and a real SPARQL engine with faults."""

import gzip
import threading
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

import pyoxigraph


@dataclass
class Reply:
    """A status of None drops the connection. `length` may promise more than the body holds."""

    status: int | None
    body: bytes = b""
    headers: dict = field(default_factory=dict)
    length: int | None = None


class Server:
    def __init__(self, answer):
        self.requests = []
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def respond(self):
                self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                outer.requests.append(self)
                reply = answer(self)
                if reply.status is not None:
                    self.send_response(reply.status)
                    length = {"Content-Length": reply.length or len(reply.body)}
                    for name, value in (length | reply.headers).items():
                        self.send_header(name, str(value))
                    self.end_headers()
                    self.wfile.write(reply.body)

            do_GET = do_POST = respond  # noqa: N815

            def log_message(self, *_):
                pass

        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._http.server_port}/query"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()


class SparqlServer(Server):
    """Gives the replies in `faults` first, then what `sabotage` returns, else true answers."""

    def __init__(self, triples):
        self._store = pyoxigraph.Store()
        self._store.load(triples, pyoxigraph.RdfFormat.N_TRIPLES)
        self.faults = deque()
        self.sabotage = lambda query: None
        self.queries = []
        super().__init__(self._answer)

    def _answer(self, request):
        query = parse_qs(request.body.decode()).get("query", ["SELECT * {}"])[0]
        self.queries.append(query)
        if fault := self.faults.popleft() if self.faults else self.sabotage(query):
            return fault
        body = self._store.query(query).serialize(format=pyoxigraph.QueryResultsFormat.JSON)
        headers = {"Content-Type": "application/sparql-results+json"}
        if "gzip" in request.headers.get("Accept-Encoding", ""):
            return Reply(200, gzip.compress(body, 1), headers | {"Content-Encoding": "gzip"})
        return Reply(200, body, headers)
