"""A decision about some tokens, with its reason."""

from enum import Enum

from msgspec import Struct
from msgspec.structs import replace

from corpora import Sentence, Span, Undecided


class Outcome(Enum):
    LABELLED = "labelled"
    UNDECIDED = "undecided"
    REJECTED = "rejected"
    SUSPECT = "suspect"


class Mention(Struct, frozen=True):
    """`types` holds the label, or for an undecided mention the types that it might have.

    The document's evidence does not overrule a mention that `is_final`.
    """

    start: int
    end: int
    outcome: Outcome
    reason: str
    types: tuple[str, ...] = ()
    source: str | None = None
    qid: str | None = None
    is_final: bool = False

    @property
    def label(self) -> str | None:
        return self.types[0] if self.outcome is Outcome.LABELLED else None

    @property
    def length(self) -> int:
        return self.end - self.start


def with_mentions(sentence: Sentence, mentions: list[Mention]) -> Sentence:
    spans: list[Span] = []
    suspect: list[Span] = []
    doubts = []
    for m in mentions:
        if m.outcome is Outcome.UNDECIDED:
            doubts.append(Undecided(m.start, m.end, m.reason, m.types))
        elif m.outcome is not Outcome.REJECTED:
            kept = spans if m.outcome is Outcome.LABELLED else suspect
            kept.append(Span(m.start, m.end, m.types[0], m.qid, m.source))
    return replace(sentence, spans=tuple(spans), undecided=tuple(doubts), suspect=tuple(suspect))
