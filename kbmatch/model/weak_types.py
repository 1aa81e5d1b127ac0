"""Odds for a type whose best phrases are all doubted, since a user asks for types that occur."""

import numpy as np
from numpy.typing import NDArray

from kbmatch.evidence.guesser.source import GUESSER
from kbmatch.evidence.source import Form
from kbmatch.maths import Floats, sums_by_group
from kbmatch.model.block import Block, Candidate
from kbmatch.model.features import Feature
from kbmatch.model.smoothing import CORPUS

_BEST_PHRASES, _ENOUGH_PHRASES = 10, 500
_ABSENT, _USUAL = 0.1, 0.75
"""The mean chance of a type's best phrases, where the corpus lacks it and where it is found."""
_MOST_GAIN = 8
_ENOUGH_SPANS = 300
_WORDS_A_MENTION = 200


def lift_for_weak_types(block: Block, distributions: Floats) -> Feature | None:
    """The weights rank phrases in lower case well, but their level varies from type to type."""
    guessed = np.flatnonzero(np.isin(block.forms, [Form.NAME, Form.TERM, Form.PHRASE]))
    rows = np.array([row for row in guessed if not _is_known(block.candidates[row])], int)
    keys = [block.candidates[row].key for row in rows]
    _, firsts, phrases, counts = np.unique(keys, True, True, True)
    if len(firsts) < _ENOUGH_PHRASES:
        return None
    means = sums_by_group(phrases, distributions[rows, :-1])[firsts] / counts[:, None]
    best = np.sort(means, axis=0)[-_BEST_PHRASES:].mean(axis=0)
    is_weak = (distributions[:, :-1].sum(axis=0) < _ENOUGH_SPANS) & (best > _ABSENT)
    gain = np.where(
        is_weak & ~_are_rare(block), _odds(_USUAL) / _odds(best.clip(_ABSENT, _USUAL)), 1
    )
    rows = rows[block.forms[rows] != Form.NAME]
    lift = np.broadcast_to(np.log(gain.clip(max=_MOST_GAIN)), (len(rows), len(best)))
    return Feature("the type's best phrases are doubted", CORPUS, rows, lift, prior=1.0)


def _are_rare(block: Block) -> NDArray[np.bool_]:
    """A type is rare if it has examples, and they are."""
    words = sum(len(parsed.sentence.tokens) for parsed in block.parsed)
    types = enumerate(block.context.types.types.values())
    few = words / _WORDS_A_MENTION
    return np.array(
        [bool(t.examples) and (block.bound_labels == at).sum() < few for at, t in types]
    )


def _is_known(candidate: Candidate) -> bool:
    return any(one.label and one.source != GUESSER for one in candidate.evidence)


def _odds(chance: Floats | float) -> Floats:
    return np.asarray(chance / (1 - chance))
