"""What the label model weighs. No feature is a word or a type's name, so all suit any domain."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from corpora import OUTSIDE
from kbmatch.evidence.source import GUESSED_FORMS, LOWER_CASE_FORMS, Form, Trust
from kbmatch.maths import Floats, Ints
from kbmatch.model.block import Block
from kbmatch.model.wording import Wording

AT_ITS_WORD = 8.0
"""The weight of a source that has no fitted one. With the base odds, a score of 0.5 is even."""
WORDING, CORPUS = "wording", "corpus"
_WORDS_A_LISTED_MENTION = 200


class Feature(NamedTuple):
    """`values` has a number for each of `rows`, or a column for each type.

    `prior` is its weight where none was fitted.
    """

    name: str
    source: str
    rows: Ints
    values: Floats
    prior: float = 0.0


@dataclass(frozen=True)
class Features:
    """A candidate may get only the types that are `proposed` for it."""

    each: list[Feature]
    proposed: NDArray[np.bool_]
    forms: Ints

    def plus(self, more: Iterable[Feature], proposed: Any = False) -> "Features":
        return Features([*self.each, *more], self.proposed | proposed, self.forms)


def features_of(block: Block) -> Features:
    found = defaultdict[tuple[str, str, float], dict[int, Any]](dict)
    for key, row, value in _measurements(block):
        found[key][row] = value
    each = [
        Feature(name, source, np.fromiter(rows, int), np.array([*rows.values()], np.float32), prior)
        for (name, source, prior), rows in found.items()
    ]
    proposed = np.zeros((len(block.candidates), len(block.labels) - 1), bool)
    for feature in each:
        if feature.prior > 0:
            proposed[feature.rows] |= feature.values > 0
    return Features([*each, *_list_coverage(block)], proposed, block.forms)


def _list_coverage(block: Block) -> Iterator[Feature]:
    """The more of a type in lower case that lists find, the less is left to guess."""
    rows = np.flatnonzero(np.isin(block.forms, LOWER_CASE_FORMS))
    found = np.zeros(len(block.labels) - 1, np.float32)
    for candidate in (block.candidates[row] for row in rows):
        label = next((e.label for e in candidate.evidence if e.form is Form.LOOKED_UP), None)
        # A type's few examples are no list.
        if label and (not candidate.binding or label in block.context.listed):
            found[block.columns[label]] += 1
    if found.any():
        words = sum(len(parsed.sentence.tokens) for parsed in block.parsed)
        coverage = found / (found + words / _WORDS_A_LISTED_MENTION)
        yield Feature("lists cover the type", CORPUS, rows, np.tile(coverage, (len(rows), 1)))


def _measurements(block: Block) -> Iterator[tuple[tuple[str, str, float], int, Any]]:
    types, wording = block.labels[:-1], Wording(block)
    for row, candidate in enumerate(block.candidates):
        for evidence in candidate.evidence:
            scores, source = evidence.scores, evidence.source
            name = str(evidence.reason or source)
            if evidence.trust in (Trust.TEACHER, Trust.GOLD):
                continue  # The model is refitted to them.
            if Form.LOOKED_UP < evidence.form < candidate.form:
                continue  # What the guesser makes of a date or a code says nothing.
            if len(scores) > (OUTSIDE in scores):
                yield (name, source, AT_ITS_WORD), row, [scores.get(label, 0) for label in types]
            if OUTSIDE in scores:
                yield (f"{name}: no entity", source, -AT_ITS_WORD), row, scores[OUTSIDE]
            elif not scores:
                yield (f"{name}: any type", source, 0), row, 1
            for name, value in evidence.features.items():
                yield (name, source, 0), row, value
        if candidate.form in GUESSED_FORMS:
            for name, value in wording.of(candidate):
                yield (name, WORDING, 0), row, value
