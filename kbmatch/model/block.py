"""Some thousand sentences with their evidence, grouped by span: what is labelled at once."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Literal

import numpy as np
from msgspec import Struct

from corpora import OUTSIDE, BondnerError, Sentence
from gazetteers.store import name_key
from kbmatch.evidence.source import (
    HELD_OUT,
    Evidence,
    EvidenceSource,
    Form,
    Parsed,
    SourceContext,
    Trust,
)
from kbmatch.maths import Ints

BLOCK_WORDS = 50_000
NOT_KNOWN = -1


class Candidate(Struct, gc=False):
    """A span of the block's sentence at `place`, with all that the sources say of it."""

    place: int
    start: int
    end: int
    evidence: list[Evidence]
    key: str
    form: Form = Form.LOOKED_UP
    binding: Evidence | None = None
    """The most trusted evidence, if that is the user's or gold."""


class Block:
    """Arrays have a row for each candidate, and a column for each of `labels`: the types and O."""

    def __init__(
        self,
        parsed: list[Parsed],
        sources: Sequence[EvidenceSource],
        context: SourceContext,
        gold_sentences: int = 0,
    ) -> None:
        """The block opens with so many gold sentences that may teach. Any others are held out."""
        self.parsed, self.context, self._gold_sentences = parsed, context, gold_sentences
        self.labels = [*context.types.types, OUTSIDE]
        self.columns = {label: column for column, label in enumerate(self.labels)}
        self.candidates: list[Candidate] = []
        self.rows_of: list[range] = []
        self.taught: dict[int, Literal["taught", "held out"]] = {}
        for place, one in enumerate(parsed):
            found = [
                *one.names,
                *map(self._checker(one), chain(*(s.find_in(one) for s in sources))),
            ]
            surest = max(found, key=lambda e: e.trust * (e.trust is not Trust.USER), default=None)
            if surest and surest.trust is Trust.TEACHER:
                self.taught[place] = "held out" if surest.reason == HELD_OUT else "taught"
            first = len(self.candidates)
            self.candidates += _grouped(place, one.sentence, found)
            self.rows_of.append(range(first, len(self.candidates)))
        self.forms: Ints = np.array([candidate.form for candidate in self.candidates], int)

    @cached_property
    def bound_labels(self) -> Ints:
        """Give the column that binding evidence demands of each candidate, if it leaves one."""
        bindings = (c.binding.scores if c.binding else {} for c in self.candidates)
        sure = (next((name for name in scores if scores[name] == 1), "") for scores in bindings)
        return np.array([self.columns.get(name, NOT_KNOWN) for name in sure], int)

    @cached_property
    def taught_labels(self) -> Ints:
        """Give the teacher's column for each candidate in its sentences."""
        labels = np.full(len(self.candidates), NOT_KNOWN)
        for row in chain.from_iterable(self.rows_of[place] for place in self.taught):
            said = (e.label for e in self.candidates[row].evidence if e.trust is Trust.TEACHER)
            labels[row] = self.columns[next(said, None) or OUTSIDE]
        return labels

    @cached_property
    def trusted_labels(self) -> Ints:
        """Give the column to learn for each candidate in a gold sentence or a teacher's."""
        labels = np.full(len(self.candidates), NOT_KNOWN)
        for place in range(self._gold_sentences):
            bound = self.bound_labels[rows := self.rows_of[place]]
            labels[rows] = np.where(bound == NOT_KNOWN, self.columns[OUTSIDE], bound)
        for rows in (self.rows_of[place] for place, how in self.taught.items() if how == "taught"):
            labels[rows] = self.taught_labels[rows]
        return labels

    def _checker(self, parsed: Parsed) -> Callable[[Evidence], Evidence]:
        def checked(evidence: Evidence) -> Evidence:
            if not 0 <= evidence.start < evidence.end <= len(parsed.sentence.tokens):
                cause = f"the tokens {evidence.extent}, which are not in the sentence"
            elif strangers := evidence.scores.keys() - self.columns.keys():
                cause = f"the type {min(strangers)}, which is not in the type set"
            elif not all(0 <= score <= 1 for score in evidence.scores.values()):
                cause = "a score that is not from 0 to 1"
            else:
                return evidence
            raise BondnerError(f"the source {evidence.source} gives {cause}")

        return checked


def in_blocks(corpus: Iterable[Parsed], first_sentences: int) -> Iterator[list[Parsed]]:
    """The first block holds at least so many sentences, so that it has all the gold ones."""
    block: list[Parsed] = []
    words = 0
    for number, parsed in enumerate(corpus):
        if words >= BLOCK_WORDS and number >= first_sentences:
            yield block
            block, words = [], 0
        block.append(parsed)
        words += len(parsed.sentence.tokens) + 1
    if block:
        yield block


def _grouped(place: int, sentence: Sentence, found: Iterable[Evidence]) -> Iterator[Candidate]:
    by_span = defaultdict(list)
    for evidence in found:
        by_span[evidence.start, evidence.end].append(evidence)
    for (start, end), group in sorted(by_span.items()):
        candidate = Candidate(
            place, start, end, group, name_key(" ".join(sentence.tokens[start:end]))
        )
        for evidence in group:
            if evidence.form > candidate.form:
                candidate.form = evidence.form
            if evidence.trust > (candidate.binding.trust if candidate.binding else Trust.TEACHER):
                candidate.binding = evidence
        yield candidate
