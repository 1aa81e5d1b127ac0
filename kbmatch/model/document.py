"""Features from the document: what a name's other mentions nearby were taken for."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from gazetteers.store import name_key
from kbmatch.candidates.phrases import abbreviation_after
from kbmatch.maths import Floats
from kbmatch.model.block import Block
from kbmatch.model.features import Feature

DOCUMENT = "document"
WINDOW = 30
"""How many sentences either way are nearby."""
_DEFINITIONS = 20
SAME_NAME = "same name nearby"
_SURNAME, _SHORT_FORM = "surname of a full name", "short form"


class DocumentFeatures:
    def __init__(self, block: Block) -> None:
        candidates, types = block.candidates, block.context.types.types
        gaps = [1 + WINDOW * (a.sentence.doc != b.sentence.doc) for a, b in pairwise(block.parsed)]
        places = np.cumsum([WINDOW, *gaps])[[candidate.place for candidate in candidates]]
        stride = sum(gaps) + 3 * WINDOW
        keys = {key: number * stride for number, key in enumerate({c.key: 0 for c in candidates})}
        # A name's mentions lie side by side on this scale, in the order of their sentences.
        self._positions = np.array([keys[candidate.key] for candidate in candidates], int) + places
        self._is_person = np.array([kind.person for kind in types.values()], bool)
        self._givers = {SAME_NAME: (np.arange(len(candidates)), self._positions)}
        short = [found for found in _short_forms(block) if found[2] in keys]
        for relation in dict.fromkeys(found[0] for found in short):
            rows, at = np.array([(r, keys[key]) for name, r, key in short if name == relation]).T
            self._givers[relation] = rows, at + places[rows]

        self._definitions = _definitions(block)

    def given(self, distributions: Floats, typed: Floats) -> Iterator[Feature]:
        """Give the mean of what is nearby, over the mentions that have some type proposed."""
        for relation, (givers, positions) in self._givers.items():
            values = distributions[givers, :-1] * (self._is_person if relation == _SURNAME else 1)
            values = np.column_stack([values, typed[givers]])
            order = np.argsort(positions, kind="stable")
            totals = np.cumsum(np.vstack([0 * values[:1], values[order]]), axis=0, dtype=float)
            first = np.searchsorted(positions[order], self._positions - WINDOW)
            stop = np.searchsorted(positions[order], self._positions + WINDOW, "right")
            sums = totals[stop] - totals[first] - (values if relation == SAME_NAME else 0)
            rows = np.flatnonzero(sums[:, :-1].sum(axis=1) > 0.01)
            yield Feature(relation, DOCUMENT, rows, sums[rows, :-1] / sums[rows, -1:].clip(1))
        if self._definitions:
            rows = np.fromiter(self._definitions, int)
            best = [distributions[full, :-1].max(axis=0) for full in self._definitions.values()]
            yield Feature("abbreviation of an entity", DOCUMENT, rows, np.array(best))
            yield Feature("abbreviation", DOCUMENT, rows, np.ones(len(rows)))


def _definitions(block: Block) -> dict[int, list[int]]:
    """For each abbreviation, give the candidates that it may stand for, anywhere in the block."""
    full_forms = defaultdict(list)
    for row, candidate in enumerate(block.candidates):
        tokens = block.parsed[candidate.place].sentence.tokens
        if short := abbreviation_after(tokens, candidate.start, candidate.end):
            full_forms[name_key(short)].append(row)
    rows = enumerate(block.candidates if full_forms else ())
    return {row: full_forms[one.key][:_DEFINITIONS] for row, one in rows if one.key in full_forms}


def _short_forms(block: Block) -> Iterator[tuple[str, int, str]]:
    for row, candidate in enumerate(block.candidates):
        tokens = block.parsed[candidate.place].sentence.tokens
        if candidate.end - candidate.start > 1 and not tokens[candidate.end - 1].islower():
            opening, _, last = candidate.key.rpartition(" ")
            yield _SURNAME, row, last
            yield _SHORT_FORM, row, opening
