"""A chat model's reply, as services and small models really write it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from gazetteers import TypeSet
from gazetteers.store import name_key
from kbmatch import Found

_UNREADABLE = (msgspec.MsgspecError, ValueError, RecursionError)


class _Chunk(Struct):
    type: str = "text"
    text: str = ""


class _Message(Struct):
    content: str | list[_Chunk] | None = None
    refusal: str | None = None


class _Choice(Struct):
    message: _Message = msgspec.field(default_factory=_Message)
    finish_reason: str | None = None


class Usage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class Completion(Struct):
    choices: list[_Choice] = []
    usage: Usage | None = None

    @classmethod
    def read(cls, body: bytes) -> "Completion":
        try:
            return msgspec.json.decode(body, type=cls)
        except _UNREADABLE:
            return cls()

    @property
    def text(self) -> str:
        """What the model said, without its thinking."""
        content = self.choices[0].message.content if self.choices else None
        if isinstance(content, list):
            content = "".join(chunk.text for chunk in content if chunk.type == "text")
        return (content or "").rpartition("</think>")[2].partition("<think>")[0]

    @property
    def is_cut(self) -> bool:
        return any(choice.finish_reason in ("length", "model_length") for choice in self.choices)

    @property
    def is_refused(self) -> bool:
        return any(c.finish_reason == "content_filter" or c.message.refusal for c in self.choices)


class _Entity(Struct):
    text: str
    id: int | None = None
    type: str | None = None
    label: str | None = None
    occurrence: Any = 0


class _Entities(Struct):
    entities: list[msgspec.Raw]


class Answer(NamedTuple):
    """Each sentence's entities, and how many others fitted no sentence or no type."""

    entities: list[list[Found]]
    unusable: int


def read_answer(reply: str, texts: Sequence[str], types: TypeSet) -> Answer | None:
    """Give None where the reply is not what was asked for, so that it is not kept as empty."""
    try:
        listed = msgspec.json.decode(reply[reply.find("{") : reply.rfind("}") + 1], type=_Entities)
    except _UNREADABLE:
        return None
    keys, unusable = [name_key(text) for text in texts], 0
    found: list[list[Found]] = [[] for _ in texts]
    for raw in listed.entities:
        try:
            entity = msgspec.json.decode(raw, type=_Entity, strict=False)
        except _UNREADABLE:
            entity = _Entity("")
        label, name = types.own_name(entity.type or entity.label or ""), name_key(entity.text)
        holders = [n for n, key in enumerate(keys) if name and name in key]
        holders = [entity.id] if entity.id is not None and entity.id in holders else holders
        occurrence = entity.occurrence if isinstance(entity.occurrence, int) else 0
        # A wrong or missing id is forgiven, where the text leaves no doubt.
        if label in types.types and (len(holders) == 1 or (holders and entity.id is None)):
            for number in holders:
                found[number].append(Found(entity.text, label, occurrence=occurrence))
        else:
            unusable += 1
    return None if unusable and not any(found) else Answer(found, unusable)
