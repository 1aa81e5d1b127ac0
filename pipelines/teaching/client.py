"""HTTP to an OpenAI-compatible endpoint: what each status means, and which settings it takes."""

import os
import re
from collections.abc import Sequence
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

import msgspec
import requests

from corpora import BondnerError
from corpora.runtime import BusyError, OutageError, PassingError, quoted, with_retries
from gazetteers.sources import check_url, shareable
from pipelines.teaching.prompt import Prompt
from pipelines.teaching.replies import Completion
from pipelines.teaching.throttle import Throttle

KEY_VARIABLE = "BONDNER_GUESSER_KEY"
_FIRST_CAP, _LAST_CAP = 2_000, 32_000
_SECONDS_TO_CONNECT, _SECONDS_TO_ANSWER = 10, 600
_BLOCK_BYTES, _MOST_BLOCKS = 10_000, 200
_ABOUT_THE_TEXT = re.compile(
    r"content.?(filter|policy|management)|ResponsibleAI|context.?(length|size|window)|too long",
    re.IGNORECASE,
)


class RefusedTextError(Exception):
    """The service will not take these sentences, though it may take others."""


class Client:
    """Several threads may use it at once."""

    def __init__(self, url: str, model: str | None, prompt: Prompt) -> None:
        check_url(url)
        parts = urlsplit(url)
        path = parts.path.rstrip("/").removesuffix("/chat/completions") if parts.path[1:] else "/v1"
        self.url = parts._replace(path=f"{path}/chat/completions").geturl()
        self.shown = shareable(self.url)
        self._models_url = parts._replace(path=f"{path}/models").geturl()
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not re.fullmatch(r"[!-~]*", key):
            raise BondnerError(f"{KEY_VARIABLE} holds a character that no key has")
        self._key, self._model, self._prompt, self._throttle = key, model, prompt, Throttle()
        self._has_answered = False
        self.failure: BondnerError | None = None
        """Once set, no further request is sent."""
        self.cap = _FIRST_CAP
        """The most tokens of a reply, thinking included. A small model may never stop."""
        # For each setting, what to try in turn.
        self._choices: dict[str, list[Any]] = {
            "response_format": [prompt.response_format, {"type": "json_object"}],
            "temperature": [0],
            "cap": ["max_tokens", "max_completion_tokens"],
        }

    def served_model(self) -> str | None:
        """Give the name of the server's model, if it can be reached and has only one."""

        def ask() -> bytes:
            status, _, body = self._send("GET", self._models_url, None, _SECONDS_TO_CONNECT)
            if status == 503:
                raise OutageError(self._message(status, body))
            return body

        try:
            (model,) = msgspec.json.decode(with_retries(ask))["data"]
            return str(model["id"])
        except (PassingError, msgspec.MsgspecError, LookupError, TypeError, ValueError):
            return None

    def raise_cap(self, too_low: int) -> bool:
        """Say whether the cap is now above one that cut a reply short."""
        self.cap = max(self.cap, min(4 * too_low, _LAST_CAP))
        return self.cap > too_low

    def complete(self, texts: Sequence[str]) -> Completion:
        try:
            return with_retries(lambda: self._attempt(texts))
        except PassingError as failure:
            raise BondnerError(
                f"{self.shown} keeps failing ({failure}). The answers so far are cached: "
                "run again later, or pass another --guesser"
            ) from None

    def _attempt(self, texts: Sequence[str]) -> Completion:
        with self._throttle.turn():
            if self.failure:
                raise self.failure
            tried = {name: choices[0] for name, choices in self._choices.items() if choices}
            while (reply := self._post(texts, tried))[0] in (400, 413, 422):
                message = self._message(*reply)
                if reply[0] == 413 or (
                    _ABOUT_THE_TEXT.search(message) and "cap" not in _named(message, tried)
                ):
                    raise RefusedTextError(message)
                if not tried:
                    break
                tried = self._without_refused(tried, message)
        if reply[0] in (400, 422) and self._has_answered:
            raise RefusedTextError(self._message(*reply))
        if reply[0] != 200:
            mend = KEY_VARIABLE if reply[0] in (401, 403) else "--guesser and --guesser-model"
            raise BondnerError(f"{self.shown} answered with {self._message(*reply)}. Check {mend}")
        self._has_answered = True
        return Completion.read(reply[1])

    def _without_refused(self, tried: dict[str, Any], message: str) -> dict[str, Any]:
        """A setting that the message names is given up for good; any other, for one request."""
        if not (refused := _named(message, tried)):
            return {}
        for name in refused:
            self._choices[name] = [one for one in self._choices[name] if one != tried[name]]
        return {name: choices[0] for name, choices in self._choices.items() if choices}

    def _post(self, texts: Sequence[str], settings: dict[str, Any]) -> tuple[int, bytes]:
        request: dict[str, Any] = {"model": self._model} if self._model else {}
        request |= {"messages": self._prompt.messages(texts), **settings}
        if cap_name := request.pop("cap", None):
            request[cap_name] = self.cap
        content = msgspec.json.encode(request)
        status, retry_after, body = self._send("POST", self.url, content, _SECONDS_TO_ANSWER)
        if status == 402 or (status == 429 and b"insufficient_quota" in body):
            raise BondnerError(
                f"{self.shown} answered with {self._message(status, body)}. "
                "The answers so far are cached"
            )
        if status in (429, 503) and retry_after:
            raise BusyError(f"status {status}", self.shown, retry_after)
        if status in (408, 429) or status >= 500:
            raise OutageError(self._message(status, body))
        return status, body

    def _send(
        self, method: str, url: str, content: bytes | None, patience: float
    ) -> tuple[int, str | None, bytes]:
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        try:
            with requests.request(
                method,
                url,
                data=content,
                headers={"Content-Type": "application/json", **headers},
                timeout=(_SECONDS_TO_CONNECT, patience),
                allow_redirects=False,  # The text goes only where the user sent it.
                stream=True,
            ) as got:
                body = b"".join(islice(got.iter_content(_BLOCK_BYTES), _MOST_BLOCKS))
        except requests.RequestException as error:
            # An address that has never answered is more likely mistyped than down.
            failure = OutageError if self._has_answered else PassingError
            raise failure(f"no answer: {type(error).__name__}") from None
        return got.status_code, got.headers.get("Retry-After"), body

    def _message(self, status: int, body: bytes) -> str:
        text = " ".join(body.decode(errors="replace").split())
        if status in (401, 403) or not text:  # Such a message may quote part of the key.
            return f"status {status}"
        return f"status {status}: {quoted(text.replace(self._key or chr(0), '…'), 400)}"


def _named(message: str, tried: dict[str, Any]) -> list[str]:
    words = {
        "response_format": "response.format|json.(schema|object|mode)|grammar|structured",
        "temperature": "temperature",
        "cap": tried.get("cap", ""),
    }
    return [name for name in tried if re.search(words[name], message, re.IGNORECASE)]
