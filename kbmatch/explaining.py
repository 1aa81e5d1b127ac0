"""Why each candidate got its label, or none."""

from collections.abc import Iterable
from dataclasses import dataclass

from gazetteers.inspecting import Entry, entry_of
from gazetteers.keys import tidy
from kbmatch.candidates import MAX_NAME_TOKENS
from kbmatch.context import Settled
from kbmatch.deciding import Query, weight
from kbmatch.mentions import Mention
from kbmatch.workers import Matcher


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


def explanations(settled: Iterable[Settled], matcher: Matcher) -> list[Explanation]:
    found = []
    for sentence, mentions in settled:
        for mention in mentions:
            start, end = sentence.characters(mention)
            entries = _entries(matcher, tidy(sentence.text[start:end]))
            if not entries:
                parts = (tidy(sentence.text_of(part)) for part in _parts(mention))
                entries = [entry for part in parts for entry in _entries(matcher, part)]
            found.append(
                Explanation(
                    text=sentence.text[start:end],
                    start=sentence.offset + start,
                    end=sentence.offset + end,
                    outcome=mention.outcome.value,
                    reason=mention.reason,
                    types=mention.types,
                    source=mention.source,
                    entries=tuple(entries),
                )
            )
    return found


def _entries(matcher: Matcher, name: str) -> list[Entry]:
    _, found = next(matcher.decider.senses([Query(name, at_candidate=True)]))
    return [
        entry_of(sense, lexicon)
        for lexicon, senses in zip(matcher.lexicons, found, strict=True)
        for sense in sorted(senses, key=lambda sense: -weight(name, sense))
    ]


def _parts(mention: Mention) -> list[Mention]:
    edges = range(mention.start, min(mention.end, mention.start + MAX_NAME_TOKENS) + 1)
    return [Mention(a, b, mention.outcome, "") for a in edges for b in edges if a < b]
