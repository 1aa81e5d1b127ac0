"""How good a tagger is, and how far a few gold sentences can tell."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from corpora import Sentence, score
from ner.model.folder import Estimate

Pairs = Iterable[tuple[Sentence, Sentence]]
"""Each gold sentence, and what a tagger found in it."""

_RESAMPLES = 2_000


def estimate(pairs: Pairs) -> Estimate:
    counts = _counts(pairs)
    return _with_margin(_f1(counts.sum(axis=0)), _resampled(counts), counts)


def estimate_change(before: Pairs, after: Pairs) -> Estimate:
    """Both taggers are scored on the same resamples, so what they share cancels out."""
    old, new = _counts(before), _counts(after)
    change = _f1(new.sum(axis=0)) - _f1(old.sum(axis=0))
    return _with_margin(change, _resampled(new) - _resampled(old), new)


def _counts(pairs: Pairs) -> NDArray[np.int64]:
    scores = (score([pair]) for pair in pairs)
    return np.array([(2 * one.correct, one.predicted + one.gold) for one in scores])


def _f1(counts: NDArray[np.int64]) -> NDArray[np.float64]:
    return np.asarray(counts[..., 0] / counts[..., 1].clip(min=1))


def _resampled(counts: NDArray[np.int64]) -> NDArray[np.float64]:
    """Resample whole sentences, since the errors within one go together."""
    draws = np.random.default_rng(0).integers(len(counts), size=(_RESAMPLES, len(counts)))
    return _f1(counts[draws].sum(axis=1))


def _with_margin(
    value: NDArray[np.float64], resampled: NDArray[np.float64], counts: NDArray[np.int64]
) -> Estimate:
    low, high = np.quantile(resampled, [0.025, 0.975])
    # Resampling sees no doubt where nothing was wrong; the rule of three does.
    margin = min(1, max((high - low) / 2, 3 / max(1, counts[:, 1].sum())))
    return Estimate(round(float(value), 4), round(float(margin), 4), len(counts))
