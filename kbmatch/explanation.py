"""Why each candidate got its label, or none."""

from collections.abc import Iterable
from dataclasses import dataclass

from msgspec.structs import replace

from gazetteers.lookup import Entry, entry_of
from gazetteers.store import tidy
from kbmatch.candidates.names import MAX_NAME_TOKENS
from kbmatch.mentions import Mention, Settled
from kbmatch.resolve.senses import Decider, Query, weight


@dataclass(frozen=True)
class Explanation:
    """`outcome` is labelled, undecided, rejected or suspect; `start` and `end` are characters.

    `entries` are what the sources hold for the candidate and its parts, the weightiest first.
    """

    text: str
    start: int
    end: int
    outcome: str
    reason: str
    types: tuple[str, ...]
    source: str | None
    entries: tuple[Entry, ...]
    step: str
    score: float


def explanations(settled: Iterable[Settled], decider: Decider) -> list[Explanation]:
    found = []
    for sentence, _, mentions in settled:
        for mention in mentions:
            start, end = sentence.characters(mention)
            entries = _entries(decider, tidy(sentence.text[start:end]))
            if not entries:
                parts = (tidy(sentence.text_of(part)) for part in _parts(mention))
                entries = [entry for part in parts for entry in _entries(decider, part)]
            found.append(
                Explanation(
                    text=sentence.text[start:end],
                    start=sentence.offset + start,
                    end=sentence.offset + end,
                    outcome=mention.outcome.value,
                    reason=mention.why,
                    types=mention.types,
                    source=mention.source,
                    entries=tuple(entries),
                    step=mention.step.value,
                    score=mention.score,
                )
            )
    return found


def _entries(decider: Decider, name: str) -> list[Entry]:
    _, found = next(decider.senses([Query(name, at_candidate=True)]))
    return [
        entry_of(sense, lexicon)
        for lexicon, senses in zip(decider.lexicons, found, strict=True)
        for sense in sorted(senses, key=lambda sense: -weight(name, sense))
    ]


def _parts(mention: Mention) -> list[Mention]:
    edges = range(mention.start, min(mention.end, mention.start + MAX_NAME_TOKENS) + 1)
    return [replace(mention, start=a, end=b) for a in edges for b in edges if a < b]
