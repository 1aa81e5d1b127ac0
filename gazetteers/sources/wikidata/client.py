"""Serial SPARQL requests, and every way in which they fail."""

import socket
from collections.abc import Callable, Iterator, Sequence
from http.client import HTTPException
from typing import TypeVar
from urllib.error import HTTPError, URLError
from urllib.parse import urljoin, urlsplit
from urllib.request import getproxies, proxy_bypass

import msgspec
from msgspec import Struct
from SPARQLWrapper import JSON, POST, SPARQLWrapper
from SPARQLWrapper.SPARQLExceptions import (
    EndPointInternalError,
    SPARQLWrapperException,
    URITooLong,
)

from corpora import BondnerError
from corpora.runtime import BusyError, PassingError, patiently, quoted
from gazetteers.sources.wikidata import service

T = TypeVar("T")
Row = dict[str, str]

_TIMEOUT_SECONDS = 75  # The service gives up at 60.
_CONNECT_SECONDS = 4
_TIMEOUT_SIGNS = (b"TimeoutException", b"SPARQL-QUERY: queryStr=", b"!!!!>>#", b"timed out")


class _Term(Struct):
    value: str


class _Results(Struct):
    bindings: list[dict[str, _Term]]


class _Answer(Struct):
    results: _Results


class _TooHeavyError(Exception):
    """The query timed out or was too large: a smaller one may succeed."""


class Client:
    def __init__(self, options: service.WikidataOptions) -> None:
        service.check_url(options.endpoint)
        self._url = options.endpoint
        self._contact = options.contact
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
            except _TooHeavyError:
                limit = (len(batch) + 1) // 2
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
            return patiently(attempt)
        except PassingError as failure:
            raise BondnerError(
                f"{self._url} keeps failing ({failure}). The answers so far are cached: "
                f"run again later, or use {service.OFFLINE_CHOICES}."
            ) from None

    def _request(self, query: str) -> list[Row]:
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
        wrapper = SPARQLWrapper(self._url, agent=service.user_agent(self._contact))
        wrapper.setMethod(POST)
        wrapper.setReturnFormat(JSON)
        wrapper.setOnlyConneg(True)
        wrapper.setTimeout(_TIMEOUT_SECONDS)
        wrapper.setQuery(query)
        try:
            with wrapper.query().response as response:
                self._refuse_redirect(response.url)
                body: bytes = response.read(service.MAX_ANSWER_BYTES + 1)
        except HTTPError as error:
            raise self._status_failure(error) from None
        except (EndPointInternalError, URITooLong) as error:
            if isinstance(error, URITooLong) or _tells_of_timeout(str(error).encode()):
                raise _TooHeavyError("the query timed out") from None
            raise PassingError("status 500") from None
        except SPARQLWrapperException as error:
            cause = " ".join(str(error).split())[:300]
            raise BondnerError(
                f"{self._url} rejected the query; check --endpoint. {cause}"
            ) from None
        except URLError as error:
            raise PassingError(f"no connection: {error.reason}") from None
        except (OSError, HTTPException) as error:
            raise _TooHeavyError(f"the connection stalled or dropped: {error!r}") from None
        if len(body) > service.MAX_ANSWER_BYTES:
            raise _TooHeavyError(f"an answer over the limit of {service.MAX_ANSWER_BYTES:,} bytes")
        return body

    def _status_failure(self, error: HTTPError) -> Exception:
        try:
            body = error.read(100_000)
        except (OSError, HTTPException):
            body = b""
        retry_after = error.headers.get("Retry-After")
        if error.code == 403:
            return service.refusal(self._url)
        if error.code in (307, 308):
            self._refuse_redirect(urljoin(self._url, error.headers.get("Location", "")))
        if error.code in (408, 413, 504) or (_tells_of_timeout(body) and retry_after is None):
            return _TooHeavyError(f"the query timed out, status {error.code}")
        if error.code == 429 or retry_after is not None:
            return BusyError(f"status {error.code}", self._url, retry_after)
        return PassingError(f"status {error.code}")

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
                f"{service.OFFLINE_CHOICES}."
            ) from None


def _tells_of_timeout(body: bytes) -> bool:
    return any(sign in body for sign in _TIMEOUT_SIGNS)


def _is_json(body: bytes) -> bool:
    try:
        msgspec.json.decode(body, type=msgspec.Raw)
    except (msgspec.MsgspecError, RecursionError, ValueError):
        return False
    return True
