"""OpenAI's batch files. A `custom_id` names its sentences, so the answers alone are enough."""

import base64
import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from corpora import BondnerError
from corpora.formats import Source
from corpora.io import StrPath
from corpora.runtime import log
from gazetteers import TypeSet
from pipelines.teaching.endpoint import Answers
from pipelines.teaching.prompt import Prompt
from pipelines.teaching.replies import Completion, read_answer

# Some services allow an id only 64 characters, which hold eight of these marks.
_PREFIX, _MARK_CHARACTERS = "ner-", 7
_ID = re.compile(rf"{_PREFIX}([\w-]{{{_MARK_CHARACTERS}}})+")


class _Response(Struct):
    status_code: int = 200
    body: msgspec.Raw = msgspec.Raw(b"{}")


class _Line(Struct):
    custom_id: str
    response: _Response | None = None
    body: Any = None


def request_line(texts: Sequence[str], prompt: Prompt, model: str | None) -> str:
    body: dict[str, Any] = {"model": model} if model else {}
    body |= {"messages": prompt.messages(texts), "response_format": prompt.response_format}
    name = _PREFIX + "".join(map(_mark, texts))
    request = {"custom_id": name, "method": "POST", "url": "/v1/chat/completions", "body": body}
    return msgspec.json.encode(request).decode() + "\n"


class AnswerFiles:
    def __init__(self, paths: Sequence[StrPath], types: TypeSet) -> None:
        self._names, self._types = ", ".join(map(str, paths)), types
        self._replies = [reply for path in paths for reply in _replies(path)]

    def known(self, corpus: Iterable[str]) -> Answers:
        """Give the answers about the corpus's sentences. Of two, the later one counts."""
        wanted = {mark for marks, _ in self._replies for mark in marks}
        texts = {mark: text for text in corpus if (mark := _mark(text)) in wanted}
        found: Answers = {}
        lost = Counter[str]()
        for marks, reply in self._replies:
            asked = [texts.get(mark, "") for mark in marks]
            lost["sentences that are not in the corpus"] += asked.count("")
            if answer := read_answer(reply, asked, self._types):
                found |= {
                    text: one for text, one in zip(asked, answer.entities, strict=True) if text
                }
                lost["entities that fit no sentence or no type"] += answer.unusable * all(asked)
            elif any(asked):
                lost["requests that failed, or whose answer is not the JSON asked for"] += 1
        ignored = "; ".join(f"{count:,} {what}" for what, count in lost.items() if count)
        if not found:
            raise BondnerError(
                f"{self._names}: no answer can be used ({ignored or 'it is empty'}). "
                "Give the corpus and the types that `ask` had"
            )
        if ignored:
            log.warning("%s: ignoring %s.", self._names, ignored)
        return found


def _replies(path: StrPath) -> Iterator[tuple[list[str], str]]:
    source = Source(path)
    for number, line in enumerate(source.lines, 1):
        if not line.strip():
            continue
        try:
            row = msgspec.json.decode(line, type=_Line)
        except (msgspec.MsgspecError, RecursionError) as error:
            raise source.error(number, f"this is no line of a batch's output ({error})") from None
        if row.body and not row.response:
            raise source.error(number, "this is a request; --answers takes the batch's output")
        if not _ID.fullmatch(row.custom_id):
            raise source.error(number, "this `custom_id` is not one that `ask` wrote")
        marks = re.findall("." * _MARK_CHARACTERS, row.custom_id.removeprefix(_PREFIX))
        is_answered = row.response and row.response.status_code == 200
        yield (
            marks,
            Completion.read(bytes(row.response.body)).text if row.response and is_answered else "",
        )


def _mark(text: str) -> str:
    digest = hashlib.sha256("".join(text.split()).encode()).digest()
    return base64.urlsafe_b64encode(digest).decode()[:_MARK_CHARACTERS]
