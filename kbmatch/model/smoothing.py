"""Features from a first verdict on the other candidates. By these the examples grow."""

from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property

import numpy as np

from kbmatch.evidence.source import GUESSED_FORMS, Form, Trust
from kbmatch.maths import Floats, Ints, LeaveOneOut, sums_by_group
from kbmatch.model.block import NOT_KNOWN, Block
from kbmatch.model.document import DocumentFeatures
from kbmatch.model.features import CORPUS, Feature, Features
from kbmatch.model.neighbours import Neighbours
from values import shape_of

_PROPOSED = 0.25
_RARE = 0.02


class Smoother:
    def __init__(self, block: Block) -> None:
        self._block = block
        self._document, self._neighbours = DocumentFeatures(block), Neighbours(block)
        self._rows = np.flatnonzero(np.isin(block.forms, GUESSED_FORMS))
        self._candidates = [block.candidates[row] for row in self._rows]
        self._phrases = _numbered((c.form, c.key) for c in self._candidates)
        self._by_user = [
            bool(c.binding and c.binding.trust is Trust.USER) for c in block.candidates
        ]

    def smoothed(self, features: Features, distributions: Floats) -> Features:
        """No candidate sees the truth about its own sentence, which refitting would reward."""
        block, certain = self._block, np.eye(distributions.shape[1], dtype=np.float32)
        is_bound = (block.bound_labels != NOT_KNOWN) & np.array(self._by_user, bool)
        guessed = np.where(is_bound[:, None], certain[block.bound_labels], distributions)
        nearby = list(self._document.given(guessed, features.proposed.sum(axis=1).clip(max=1)))
        proposed = np.zeros_like(features.proposed)
        for feature in (feature for feature in nearby if feature.values.ndim == 2):
            proposed[feature.rows] |= feature.values > _PROPOSED
        more = [*nearby, *self._neighbours.given(guessed)]
        if self._candidates:
            is_trusted = block.trusted_labels != NOT_KNOWN
            known = np.where(is_trusted[:, None], certain[block.trusted_labels], guessed)
            more += self._alike(known[self._rows, :-1])
        return features.plus(more, proposed)

    def _alike(self, chances: Floats) -> Iterator[Feature]:
        """Each phrase is judged by the others alone, and each of those counts once."""
        rows, counted = self._rows, np.column_stack([chances, np.ones(len(chances))])
        is_named = self._block.forms[rows] == Form.NAME
        sums: Floats
        for name, (groups, pairs) in self._groups.items():
            weighted = counted / np.bincount(pairs)[pairs, None]
            sums = sums_by_group(groups, weighted) - sums_by_group(pairs, weighted)
            alike = np.sqrt(sums[:, :-1].clip(0) / (sums[:, -1:] + 1))
            # Without this, a first pass that labels too much would make the second label more.
            for group in filter(np.any, (is_named, ~is_named)):
                alike[group] -= alike[group].mean(axis=0)
            yield Feature(name, CORPUS, rows, alike)
        sums = sums_by_group(self._phrases, counted)
        others, means = sums - counted, sums[:, :-1] / sums[:, -1:]
        yield Feature("its other mentions", CORPUS, rows, others[:, :-1] / (others[:, -1:] + 1))
        for members, firsts, inverse, ridge in self._look_alikes:
            known = means[firsts]
            usual, predicted = (
                known.mean(axis=0),
                ridge.predict(known - known.mean(axis=0))[inverse],
            )
            lead = np.log((predicted + usual).clip(0) + _RARE) - np.log(usual + _RARE)
            shares = (known + _RARE / 100) / (known + _RARE / 100).sum(axis=1, keepdims=True)
            yield Feature("phrases that look alike", CORPUS, rows[members], lead)
            yield Feature(
                "types of phrases that look alike",
                CORPUS,
                rows[members],
                4 * ridge.predict(shares - shares.mean(axis=0))[inverse],
            )
            yield Feature(
                "entities that look alike", CORPUS, rows[members], 4 * predicted.sum(axis=1)
            )

    @cached_property
    def _groups(self) -> dict[str, tuple[Ints, Ints]]:
        """For each way of being alike, number the groups, and the phrases within them."""
        padded, views = [("", *parsed.sentence.tokens, "") for parsed in self._block.parsed], []
        for candidate in self._candidates:
            before, *words, after = padded[candidate.place][candidate.start : candidate.end + 2]
            views.append(
                {
                    "phrases after the same word": shape_of(before, keeps_letters=True),
                    "phrases before the same word": shape_of(after, keeps_letters=True),
                    "phrases with the same first word": words[0].lower(),
                    "phrases with the same last word": words[-1].lower(),
                    "phrases with the same ending": (words[-1][-3:], len(words) > 1),
                    "phrases of the same shape": shape_of(" ".join(words)),
                }
            )
        groups = {}
        for name in views[0]:
            pairs = zip(self._candidates, views, strict=True)
            numbers = _numbered((c.form is Form.NAME, view[name]) for c, view in pairs)
            groups[name] = numbers, _numbered(zip(numbers, self._phrases, strict=True))
        return groups

    @cached_property
    def _look_alikes(self) -> list[tuple[Ints, Ints, Ints, LeaveOneOut]]:
        """Fit names on names, and the rest on the rest."""
        vectors = [
            next((e.vector for e in c.evidence if e.vector is not None), None)
            for c in self._candidates
        ]
        sizes = np.array([0 if vector is None else len(vector) for vector in vectors])
        kinds = sizes * np.where(self._block.forms[self._rows] == Form.NAME, 1, -1)
        found = []
        for members in (np.flatnonzero(kinds == kind) for kind in np.unique(kinds) if kind):
            _, firsts, inverse = np.unique(self._phrases[members], True, True)
            table = np.array([vectors[at] for at in members[firsts]], np.float32)
            found.append((members, members[firsts], inverse, LeaveOneOut(table - table.mean(0))))
        return found


def _numbered(keys: Iterable[Hashable]) -> Ints:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], int)
