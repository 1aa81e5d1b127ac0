"""Asking an endpoint about many sentences at once, and paying for no answer twice."""

import threading
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing
from multiprocessing.pool import ThreadPool

import msgspec

from corpora import BondnerError
from corpora.runtime import log, progress, quoted
from gazetteers.store import AnswerCache
from kbmatch import Found
from pipelines.teaching.client import Client, RefusedTextError
from pipelines.teaching.migrations import format_1_identity
from pipelines.teaching.prompt import Prompt, described, in_requests
from pipelines.teaching.replies import Completion, read_answer
from pipelines.teaching.throttle import MOST_AT_ONCE

Answers = dict[str, list[Found] | None]
"""By sentence. None stands for one that the service refuses."""

_MOST_MALFORMED_IN_A_ROW = 10
_LAST_SERVED = "the model last served at"


class Endpoint:
    def __init__(self, url: str, model: str | None, prompt: Prompt, offline: bool) -> None:
        self.is_offline, self._prompt = offline, prompt
        self._client = client = Client(url, model, prompt)
        self.shown = client.shown
        # Corrected sentences are no part of this: one more must not cost every answer again.
        self._identity = repr((client.url, model or self._served(), described(prompt.types)))
        self._old_identity = format_1_identity(client.shown, model, prompt.types)
        self._counts, self._counting = Counter[str](), threading.Lock()

    def known(self, texts: Sequence[str]) -> Answers:
        with closing(AnswerCache()) as cache:
            stored = cache.known(self._old_identity, texts) | cache.known(self._identity, texts)
        decoder = msgspec.json.Decoder(list[Found] | None)
        return {text: decoder.decode(answer) for text, answer in stored.items()}

    def ask(self, texts: Sequence[str]) -> Answers:
        """After a failure no new request starts, but those that are open are waited for."""
        with (
            progress("Asking", "sentences", len(texts)) as advance,
            ThreadPool(MOST_AT_ONCE) as pool,
        ):
            for done in pool.imap_unordered(self._ask_unless_failed, in_requests(texts)):
                advance(done)
        if self._client.failure:
            raise self._client.failure
        return self.known(texts)

    def report(self) -> None:
        """Say what was used, and what came to nothing."""
        counts = {name: f"{count:,}" for name, count in self._counts.items()}
        if self._counts["requests"]:
            used = "The service did not say how many tokens that took."
            if self._counts["read"]:
                used = f"That took {counts['read']} tokens in and {counts['written']} out."
            log.warning("%s answered %s requests. %s", self.shown, counts["requests"], used)
        for name, message in (
            ("malformed", "Ignored %s malformed answers; a rerun asks again."),
            ("cut", "The answers about %s sentences never ended; a rerun asks again."),
            ("refused", "The service refused %s sentences, which the other sources label."),
            ("unusable", "Ignored %s entities that fit no sentence or no type."),
        ):
            if self._counts[name]:
                log.warning(message, counts[name])

    def _served(self) -> str:
        """One port may serve another model tomorrow."""
        url, served = self._client.url, None if self.is_offline else self._client.served_model()
        with closing(AnswerCache()) as cache:
            if served:
                cache.store(_LAST_SERVED, {url: served.encode()})
            return cache.known(_LAST_SERVED, [url]).get(url, b"").decode()

    def _ask_unless_failed(self, texts: list[str]) -> int:
        try:
            self._ask(texts)
        except BondnerError as error:
            self._client.failure = self._client.failure or error
        return len(texts)

    def _ask(self, texts: list[str]) -> None:
        cap = self._client.cap
        try:
            reply = self._client.complete(texts)
        except RefusedTextError:
            self._refused(texts)
            return
        self._count_usage(reply)
        if answer := read_answer(reply.text, texts, self._prompt.types):
            self._count(unusable=answer.unusable, in_a_row=-self._counts["in_a_row"])
            self._store(zip(texts, answer.entities, strict=True))
        elif reply.is_refused:
            self._refused(texts)
        elif not reply.is_cut:
            self._spoilt(
                "malformed", f"does not answer in the JSON asked for ({quoted(reply.text)})"
            )
        elif reply.text.strip() and len(texts) > 1:
            self._ask_in_halves(texts)
        elif not reply.text.strip() and self._client.raise_cap(cap):  # It was still thinking.
            self._ask(texts)
        else:
            self._spoilt("cut", f"reaches the limit of {cap:,} tokens before its answer ends")

    def _refused(self, texts: list[str]) -> None:
        if len(texts) > 1:
            self._ask_in_halves(texts)
        else:
            self._count(refused=1)
            self._store([(texts[0], None)])

    def _ask_in_halves(self, texts: list[str]) -> None:
        self._ask(texts[: len(texts) // 2])
        self._ask(texts[len(texts) // 2 :])

    def _spoilt(self, how: str, cause: str) -> None:
        self._count(**{how: 1}, in_a_row=1)
        if self._counts["in_a_row"] >= _MOST_MALFORMED_IN_A_ROW:
            raise BondnerError(f"{self.shown} {cause}. Try another --guesser-model")

    def _store(self, answers: Iterable[tuple[str, list[Found] | None]]) -> None:
        with closing(AnswerCache()) as cache:
            cache.store(self._identity, {text: msgspec.json.encode(one) for text, one in answers})

    def _count_usage(self, reply: Completion) -> None:
        read, written = (
            (reply.usage.prompt_tokens, reply.usage.completion_tokens) if reply.usage else (0, 0)
        )
        self._count(requests=1, read=read or 0, written=written or 0)

    def _count(self, **amounts: int) -> None:
        with self._counting:
            self._counts.update(amounts)
