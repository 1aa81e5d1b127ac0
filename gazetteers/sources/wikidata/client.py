"""Serial SPARQL requests, and every way in which they fail."""

import gzip
import socket
import zlib
from collections.abc import Callable, Iterator, Sequence
from http.client import HTTPException
from typing import Any, TypeVar
from urllib.error import HTTPError, URLError
from urllib.parse import urljoin, urlsplit
from urllib.request import getproxies, proxy_bypass, urlopen

import msgspec
from msgspec import Struct
from SPARQLWrapper import JSON, POST, SPARQLWrapper

from corpora import BondnerError
from corpora.runtime import BusyError, OutageError, PassingError, log, quoted, with_retries
from gazetteers.options import WikidataOptions
from gazetteers.sources.wikidata import service

T = TypeVar("T")
Row = dict[str, str]

_TIMEOUT_SECONDS = 75  # The service gives up at 60.
_CONNECT_SECONDS = 4
_SILENCES = 2
_TIMEOUT_SIGNS = (b"TimeoutException", b"SPARQL-QUERY: queryStr=", b"!!!!>>#", b"timed out")


class _Term(Struct):
    value: str


class _Results(Struct):
    bindings: list[dict[str, _Term]]


class _Answer(Struct):
    results: _Results


class _TooHeavyError(Exception):
    """The query timed out or was too large: a smaller one may succeed."""


class RequestsSpentError(BondnerError):
    """The user's limit on requests is reached."""


class _Request(SPARQLWrapper):
    def __init__(self, url: str, contact: str | None, query: str) -> None:
        super().__init__(url, returnFormat=JSON, agent=service.user_agent(contact))
        self.setMethod(POST)
        self.setOnlyConneg(True)
        self.addCustomHttpHeader("Accept-Encoding", "gzip")
        self.setQuery(query)

    def send(self) -> Any:
        """`query` would drop the headers of a failure, which say how to read its body."""
        return urlopen(self._createRequest(), timeout=_TIMEOUT_SECONDS)


class Client:
    def __init__(self, options: WikidataOptions, is_patient: bool = True) -> None:
        self._is_patient = is_patient
        service.check_url(options.endpoint)
        self._url = options.endpoint
        self._contact = options.contact
        self._most_requests = options.max_requests
        self._silences = 0
        self.requests = 0

    def in_batches(
        self, values: Sequence[T], size: int, query: Callable[[Sequence[T]], str]
    ) -> Iterator[tuple[Sequence[T], list[Row]]]:
        """Yield each batch with its rows. A batch that is too heavy is halved."""
        done, limit = 0, size
        while done < len(values):
            batch = values[done : done + limit]
            try:
                rows = self._select(query(batch), splittable=len(batch) > 1)
            except _TooHeavyError as failure:
                limit = (len(batch) + 1) // 2
                log.info("Asking for %d at a time, after this: %s.", limit, failure)
                continue
            yield batch, rows
            done += len(batch)
            # Grow back slowly: each timeout costs a minute of the service's allowance.
            limit = min(size, limit + max(1, limit // 8))

    def select(self, query: str) -> list[Row]:
        return self._select(query, splittable=False)

    def _select(self, query: str, splittable: bool) -> list[Row]:
        def attempt() -> list[Row]:
            try:
                return self._request(query)
            except _TooHeavyError as failure:
                raise failure if splittable else PassingError(failure) from None

        try:
            return with_retries(attempt) if self._is_patient else attempt()
        except PassingError as failure:
            raise BondnerError(
                f"{self._url} keeps failing ({failure}). The answers so far are cached: "
                f"run again later, or use {service.OFFLINE_CHOICES}."
                f"{service.hint_at_successor(self._url)}"
            ) from None

    def _request(self, query: str) -> list[Row]:
        if self._most_requests is not None and self.requests >= self._most_requests:
            raise RequestsSpentError(f"--max-requests {self._most_requests} is too few to finish")
        if not self.requests:
            self._check_reachable()
        self.requests += 1
        body = self._post(query)
        try:
            answer = msgspec.json.decode(body, type=_Answer)
        except (msgspec.MsgspecError, RecursionError, ValueError):
            cut_short = body.lstrip()[:1] in (b"", b"{") and not _is_json(body)
            if cut_short or _tells_of_timeout(body):
                raise _TooHeavyError("the answer was cut short by a timeout") from None
            raise PassingError(f"a malformed answer: {quoted(body[:200], 80)}") from None
        return [{name: term.value for name, term in row.items()} for row in answer.results.bindings]

    def _post(self, query: str) -> bytes:
        try:
            with _Request(self._url, self._contact, query).send() as response:
                self._refuse_redirect(response.url)
                body = _content(response, service.MAX_ANSWER_BYTES + 1)
                is_capped = "X-SPARQL-MaxRows" in response.headers  # Virtuoso's sign of a cut.
        except HTTPError as error:
            raise self._status_failure(error) from None
        except URLError as error:
            raise OutageError(f"no connection: {error.reason}") from None
        except (OSError, HTTPException, EOFError, zlib.error) as error:
            self._silences += 1
            cause = (
                "no answer in time" if isinstance(error, TimeoutError) else "a dropped connection"
            )
            # One heavy query may do that. If lighter ones do too, it is the service.
            raise (OutageError if self._silences > _SILENCES else _TooHeavyError)(cause) from None
        self._silences = 0
        if len(body) > service.MAX_ANSWER_BYTES:
            raise _TooHeavyError(f"an answer over the limit of {service.MAX_ANSWER_BYTES:,} bytes")
        if is_capped:
            raise _TooHeavyError("an answer over the endpoint's limit of rows")
        return body

    def _status_failure(self, error: HTTPError) -> Exception:
        try:
            body = _content(error, 100_000)
        except (OSError, HTTPException, EOFError, zlib.error):
            body = b""
        retry_after = error.headers.get("Retry-After")
        if error.code == 403:
            return service.refusal(self._url, body)
        if error.code in (307, 308):
            self._refuse_redirect(urljoin(self._url, error.headers.get("Location", "")))
        if error.code in (408, 413, 414, 504) or (_tells_of_timeout(body) and retry_after is None):
            return _TooHeavyError(f"the query timed out, status {error.code}")
        if error.code == 429 or retry_after is not None:
            return BusyError(f"status {error.code}", self._url, retry_after)
        if error.code < 500:
            return BondnerError(
                f"{self._url} rejected the query with status {error.code} ({quoted(body, 300)}); "
                f"check --endpoint.{service.hint_at_successor(self._url)}"
            )
        return (PassingError if error.code == 500 else OutageError)(f"status {error.code}")

    def _refuse_redirect(self, url: str) -> None:
        """A redirected POST arrives without its query, so its answer means nothing."""
        if url != self._url.partition("#")[0]:
            raise BondnerError(f"{self._url} has moved; pass --endpoint {url}")

    def _check_reachable(self) -> None:
        """A dead network would otherwise take the whole query timeout to show."""
        try:
            url = urlsplit(self._url)
            if url.scheme not in getproxies() or proxy_bypass(url.netloc):
                address = (url.hostname, url.port or (443 if url.scheme == "https" else 80))
                socket.create_connection(address, _CONNECT_SECONDS).close()
        except (OSError, ValueError) as error:
            raise BondnerError(
                f"cannot reach {self._url} ({error}). Without a network, use "
                f"{service.OFFLINE_CHOICES}.{service.hint_at_successor(self._url)}"
            ) from None


def _content(response: Any, most: int) -> bytes:
    is_packed = response.headers.get("Content-Encoding") == "gzip"
    return bytes((gzip.GzipFile(fileobj=response) if is_packed else response).read(most))


def _tells_of_timeout(body: bytes) -> bool:
    return any(sign in body for sign in _TIMEOUT_SIGNS)


def _is_json(body: bytes) -> bool:
    try:
        msgspec.json.decode(body, type=msgspec.Raw)
    except (msgspec.MsgspecError, RecursionError, ValueError):
        return False
    return True
