"""One sentence as the rules see it: its words, and the known names among them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from corpora import OUTSIDE
from gazetteers import TypeSet
from kbmatch.candidates.names import Extent, Finder, Line
from kbmatch.evidence.names.senses import NOTHING, Meaning, Verdict
from kbmatch.evidence.source import Evidence


class Clues:
    """The words and types that a type set gives to the rules."""

    def __init__(self, types: TypeSet) -> None:
        self.heads = _by_word(types, "heads")
        self.first_words = _by_word(types, "first_words")
        self.titles = _by_word(types, "titles")
        self.people = tuple(name for name, kind in types.types.items() if kind.person)
        self.of_titles = types.holding("title") or [OUTSIDE]
        self.teams = tuple(name for name, kind in types.types.items() if kind.teams)
        self.proper_types = {
            name
            for name, kind in types.types.items()
            if kind.person or (kind.selects_items and kind.match != "anywhere")
        }


class Known(NamedTuple):
    """A name that a source knows, and that no longer one overlaps."""

    start: int
    end: int
    verdict: Verdict

    @property
    def evidence(self) -> Evidence:
        return self.verdict.at(self.start, self.end)


def known_in(meanings: Mapping[Extent, Meaning]) -> list[Known]:
    return [Known(*extent, known.verdict) for extent, known in meanings.items() if known.verdict]


Rule = Callable[["RuleContext", int, int], list[Evidence] | None]
"""Reads a stretch of name-like words, or gives None and leaves it to the next rule."""


@dataclass(slots=True)
class RuleContext:
    """`known` is keyed by first token. `displaced` tokens are of names that lost to longer ones."""

    line: Line
    meanings: Mapping[Extent, Meaning]
    finder: Finder
    clues: Clues
    rules: tuple[Rule, ...]
    known: dict[int, Known] = field(default_factory=dict)
    taken: set[int] = field(default_factory=set)
    displaced: set[int] = field(default_factory=set)
    _readings: dict[Extent, list[Evidence]] = field(default_factory=dict)

    def meaning(self, start: int, end: int) -> Meaning:
        return self.meanings.get((start, end), NOTHING)

    def known_at(self, start: int, end: int) -> Known | None:
        known = self.known.get(start)
        return known if known and known.end == end else None

    def known_within(self, start: int, end: int) -> list[Known]:
        return [self.known[index] for index in range(start, end) if index in self.known]

    def is_title(self, index: int) -> bool:
        word = self.line.words[index]
        return word in self.clues.titles or word in self.finder.language.titles

    def is_common(self, index: int) -> bool:
        return self.finder.is_common(self.line.words[index])

    def read(self, start: int, end: int) -> list[Evidence]:
        """Give the first rule's reading of a stretch. A rule that splits it reads the parts."""
        # Trying every split of "A of B of C" would otherwise be exponential.
        if (start, end) not in self._readings:
            self._readings[start, end] = self._first_reading(*self._trimmed(start, end))
        return self._readings[start, end]

    def _first_reading(self, start: int, end: int) -> list[Evidence]:
        for rule in self.rules if start < end else ():
            if (mentions := rule(self, start, end)) is not None:
                return mentions
        return []

    def _trimmed(self, start: int, end: int) -> Extent:
        while start < end and not (self.line.is_name(start) or start in self.taken):
            start += 1
        while start < end and not (self.line.is_name(end - 1) or end - 1 in self.taken):
            end -= 1
        return start, end


def _by_word(types: TypeSet, key: str) -> dict[str, str]:
    """Map each word of a rule to the first type that lists it."""
    pairs = ((w, name) for name, kind in types.types.items() for w in getattr(kind, key))
    return {word.lower().removesuffix("."): name for word, name in reversed(list(pairs))}
