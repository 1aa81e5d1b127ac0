"""An OpenAI-compatible endpoint as the guesser's model, behind the cache."""

import math
import os
import re
from collections.abc import Sequence
from itertools import islice
from urllib.parse import urlsplit

import msgspec
import requests
from msgspec import Struct

from corpora import BondnerError
from corpora.runtime import BusyError, PassingError, log, quoted, with_retries
from gazetteers.sources import check_url, shareable
from gazetteers.store import AnswerCache
from kbmatch import GUESSER
from kbmatch.evidence import (
    ChatSource,
    Found,
    SourceContext,
    answer_schema,
    instructions,
    question,
    read_answer,
)

KEY_VARIABLE = "BONDNER_GUESSER_KEY"
_MOST_ANSWER_TOKENS = 2_000
_SECONDS_TO_CONNECT, _SECONDS_TO_ANSWER = 10, 300
_BLOCK_BYTES, _MOST_BLOCKS = 10_000, 200
_MOST_MALFORMED_IN_A_ROW = 10


class _Message(Struct):
    content: str | None = None


class _Choice(Struct):
    message: _Message


class _Completion(Struct):
    choices: list[_Choice]


class Endpoint(ChatSource):
    batch_size = 8

    def __init__(
        self, url: str, model: str | None, context: SourceContext, budget: int, offline: bool
    ) -> None:
        self._missing, types = context.missing, context.types
        check_url(url)
        parts = urlsplit(url)
        path = parts.path.rstrip("/").removesuffix("/chat/completions") if parts.path[1:] else "/v1"
        self._url = parts._replace(path=f"{path}/chat/completions").geturl()
        self._shown = shareable(self._url)
        self._model, self._types, self._offline = model, types, offline
        super().__init__(GUESSER, budget, repr((self._shown, model, instructions(types))))
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not re.fullmatch(r"[!-~]*", key):
            raise BondnerError(f"{KEY_VARIABLE} holds a character that no key has")
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}
        schema = {"name": "entities", "schema": answer_schema(types), "strict": True}
        self._niceties: dict[str, object] = {
            "temperature": 0,
            "max_tokens": _MOST_ANSWER_TOKENS,
            "response_format": {"type": "json_schema", "json_schema": schema},
        }
        self._malformed = self._malformed_in_a_row = 0

    def answers(self, cache: AnswerCache, texts: list[str]) -> dict[str, bytes]:
        found = cache.known(self.identity, texts)
        new = len(texts) - len(found)
        if self._offline and new:
            log.warning("Offline: the guesser's cache lacks %s sentences.", f"{new:,}")
        elif new:
            count = math.ceil(new / self.batch_size)
            log.warning("Sending %d sentences to %s in %d requests.", new, self._shown, count)
            found = super().answers(cache, texts)
        if self._malformed:
            log.warning("Ignored %d malformed answers; a rerun asks again.", self._malformed)
        if len(found) < len(texts):
            self._missing.add("some of the endpoint's answers")
        return found

    def ask(self, texts: list[str]) -> Sequence[list[Found] | None]:
        try:
            reply = with_retries(lambda: self._request(question(texts)))
        except PassingError as failure:
            raise BondnerError(
                f"{self._shown} keeps failing ({failure}). The answers so far are cached: "
                "run again later, or pass another --guesser"
            ) from None
        if (found := read_answer(reply, len(texts), self._types)) is not None:
            self._malformed_in_a_row = 0
            return found
        self._malformed += 1
        self._malformed_in_a_row += 1
        if self._malformed_in_a_row >= _MOST_MALFORMED_IN_A_ROW:
            raise BondnerError(
                f"{self._shown} does not answer in the JSON asked for ({quoted(reply)}). "
                "Try a larger --guesser-model"
            )
        return [None] * len(texts)

    def _request(self, text: str) -> str:
        status, retry_after, body = self._post(text)
        if status in (400, 422) and self._niceties:
            self._niceties = {}  # Some servers and models take none of these.
            status, retry_after, body = self._post(text)
        if status == 429 or (status == 503 and retry_after):
            raise BusyError(f"status {status}", self._shown, retry_after or "5")
        if status >= 500 or status == 408:
            raise PassingError(f"status {status}")
        if status != 200:
            mend = KEY_VARIABLE if status in (401, 403) else "--guesser and --guesser-model"
            cause = (
                "" if status in (401, 403) else f": {quoted(body.decode(errors='replace'), 200)}"
            )
            raise BondnerError(f"{self._shown} answered with status {status}{cause}. Check {mend}")
        try:
            return msgspec.json.decode(body, type=_Completion).choices[0].message.content or ""
        except (msgspec.MsgspecError, IndexError, ValueError, RecursionError):
            return ""

    def _post(self, text: str) -> tuple[int, str | None, bytes]:
        messages = [
            {"role": "system", "content": instructions(self._types)},
            {"role": "user", "content": text},
        ]
        model = {"model": self._model} if self._model else {}
        try:
            with requests.post(
                self._url,
                data=msgspec.json.encode({**model, "messages": messages, **self._niceties}),
                headers={"Content-Type": "application/json", **self._headers},
                timeout=(_SECONDS_TO_CONNECT, _SECONDS_TO_ANSWER),
                allow_redirects=False,  # The text goes only where the user sent it.
                stream=True,
            ) as got:
                body = b"".join(islice(got.iter_content(_BLOCK_BYTES), _MOST_BLOCKS))
        except requests.RequestException as error:
            raise PassingError(f"no answer: {type(error).__name__}") from None
        return got.status_code, got.headers.get("Retry-After"), body
