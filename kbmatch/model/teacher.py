"""Weighing a teacher's labels against the other evidence, by how often the teacher errs."""

from collections import Counter, defaultdict

import numpy as np
from msgspec import Struct

from kbmatch.maths import Floats
from kbmatch.model.block import NOT_KNOWN, Block

_SUREST_SHARE = 0.25
_PRIOR_COUNT = 10
_LEAST_CHANCE, _MOST_CHANCE = 0.01, 0.99
_INVENTED = 0.02
"""How likely a teacher is to label a span that is in no entity, against missing an entity."""
_WORST = 0.6


class TeacherErrors(Struct, frozen=True):
    """The shares of entities that it drops or gives other borders, and that it mistypes."""

    missed: float = 0.0
    retyped: float = 0.0


def teacher_errors(block: Block, distributions: Floats) -> TeacherErrors:
    """Measure how often it contradicts the surest other evidence, and how often itself.

    Either may have another cause than error, so the smaller one counts.
    """
    rows = np.flatnonzero((block.taught_labels != NOT_KNOWN) & (block.trusted_labels != NOT_KNOWN))
    said, outside = block.taught_labels[rows], len(block.labels) - 1
    chances = distributions[rows, :-1]
    surest = np.argsort(-chances.max(axis=1))[: int(_SUREST_SHARE * (said != outside).sum())]
    disputed = said[surest][chances[surest].argmax(axis=1) != said[surest]]
    against_others = len(disputed) / (len(surest) + _PRIOR_COUNT)
    by_name = defaultdict[str, Counter[int]](Counter)
    for row, label in zip(rows, said, strict=True):
        by_name[block.candidates[row].key][label] += 1
    # Two mentions of a name agree where the teacher got both right.
    pairs, agreeing = _PRIOR_COUNT, _PRIOR_COUNT * (1 - against_others) ** 2
    for counts in by_name.values():
        for label, count in counts.items():
            if label != outside and counts.total() > 1:
                pairs += count
                agreeing += count * (count - 1) / (counts.total() - 1)
    rate = float(min(against_others, 1 - (agreeing / pairs) ** 0.5, _WORST))
    missed = rate * (int((disputed == outside).sum()) + 1) / (len(disputed) + 2)
    return TeacherErrors(missed, rate - missed)


def corrected(block: Block, distributions: Floats, errors: TeacherErrors) -> Floats:
    """Update the distributions in the teacher's sentences by Bayes' rule.

    Those that are held out keep the teacher's labels, so that agreement means what it says.
    """
    rows = np.flatnonzero(block.taught_labels != NOT_KNOWN)
    said, types = block.taught_labels[rows], len(block.labels) - 1
    may_err, is_said = block.trusted_labels[rows, None] != NOT_KNOWN, np.eye(types + 1)[said] > 0
    missed, retyped = errors.missed * may_err, errors.retyped * may_err
    right, to_each = 1 - missed - retyped, retyped / max(1, types - 1)
    # The weights were refitted to this teacher, so they predict its mistakes too. Take those out.
    chances = distributions[rows, :-1]
    chances = (chances - to_each * (chances.sum(axis=1, keepdims=True) - chances) / right) / right
    chances = np.maximum(chances, _LEAST_CHANCE * is_said[:, :-1])
    chances *= _MOST_CHANCE / chances.sum(axis=1, keepdims=True).clip(min=_MOST_CHANCE)
    # How likely the teacher was to say what it did, under each type, and under no entity.
    is_silent = is_said[:, -1:]
    if_typed = np.where(is_silent, missed, np.where(is_said[:, :-1], right, to_each))
    if_none = missed * (_INVENTED + _chance_of_a_longer(block, distributions)[rows, None])
    none = (1 - chances.sum(axis=1, keepdims=True)) * np.where(is_silent, 1, if_none)
    joint, result = np.hstack([chances * if_typed, none]), distributions.copy()
    result[rows] = joint / joint.sum(axis=1, keepdims=True)
    return result


def _chance_of_a_longer(block: Block, distributions: Floats) -> Floats:
    chances, candidates = np.zeros(len(distributions)), block.candidates
    for row in np.flatnonzero(np.isin(block.taught_labels, range(len(block.labels) - 1))):
        one = candidates[row]
        for other in block.rows_of[one.place]:
            is_around = candidates[other].start <= one.start and one.end <= candidates[other].end
            if is_around and other != row:
                chances[row] = max(chances[row], 1 - distributions[other, -1])
    return chances
