"""Shifting the guesser's beliefs so that they fit the gold sentences."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from kbmatch.guess.beliefs import Belief
from kbmatch.guess.cues import Cue
from kbmatch.guess.maths import softmax
from kbmatch.guess.models import Floats
from kbmatch.guess.phrases import Candidate, Form, PhraseKey
from kbmatch.guess.termhood import chance
from kbmatch.mentions import Settled

_STEPS = 100
_PENALTY = 2.0


def calibrated(
    beliefs: Mapping[PhraseKey, Belief],
    gold: Iterable[Settled],
    candidates: Callable[[Settled], list[Candidate]],
    cues: Sequence[Cue],
) -> dict[PhraseKey, Belief]:
    """A belief leaves out its phrase's own votes, so the gold can test it."""
    scores, right = [], []
    tests: dict[Form, list[tuple[float, float, bool]]] = {Form.TERM: [], Form.WORDS: []}
    for settled in gold:
        truth = {(m.start, m.end): m.label for m in settled.mentions}
        for candidate in candidates(settled):
            label = truth.get((candidate.start, candidate.end))
            if (belief := beliefs.get(candidate.key(settled.sentence))) is None:
                continue
            if candidate.form is not Form.NAME:
                tests[candidate.form].append((belief.entity, candidate.fit, bool(label)))
            is_tested = label or (candidate.form is Form.NAME and candidate[:2] in truth)
            if is_tested and candidate.form is not Form.WORDS and label in [c.type for c in cues]:
                scores.append(belief.scores)
                right.append([cue.type == label for cue in cues])
    offsets = _offsets(np.array(scores), np.array(right)) if scores else 0
    shifts = {form: _shift(*np.array(own).T) if own else 0 for form, own in tests.items()}
    return {
        key: Belief(belief.scores + offsets, belief.entity + shifts.get(key[0], 0))
        for key, belief in beliefs.items()
    }


def _offsets(scores: Floats, right: Floats) -> Floats:
    """Find what to add to each cue's score for the right cues to be likeliest."""
    offsets = np.zeros(scores.shape[1], np.float32)
    for _ in range(_STEPS):
        shares = softmax(scores + offsets)
        wanted = softmax(scores + offsets - 1e3 * (1 - right))
        slope = (wanted - shares).sum(axis=0) - _PENALTY * offsets
        offsets += slope / (2 * (shares * (1 - shares)).sum(axis=0) + 2 * _PENALTY)
    return offsets


def _shift(odds: Floats, fit: Floats, is_entity: Floats) -> float:
    shift = 0.0
    for _ in range(_STEPS):
        slope = (is_entity - chance(odds + shift, fit, False)).sum() - _PENALTY * shift
        shift += slope / (len(odds) / 4 + _PENALTY)
    return shift
