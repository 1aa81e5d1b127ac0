"""How good a tagger is, and how far a few gold sentences can tell."""

from collections.abc import Iterable

import numpy as np

from corpora import Sentence, score
from ner.model.folder import Estimate

_RESAMPLES = 2_000


def estimate(pairs: Iterable[tuple[Sentence, Sentence]]) -> Estimate:
    """Resample whole sentences, since the errors within one go together."""
    scores = [score([pair]) for pair in pairs]
    counts = np.array([(2 * own.correct, own.predicted + own.gold) for own in scores])
    draws = np.random.default_rng(0).integers(len(counts), size=(_RESAMPLES, len(counts)))
    right, found = counts[draws].sum(axis=1).T
    low, high = np.quantile(right / found.clip(min=1), [0.025, 0.975])
    # Resampling sees no doubt where nothing was wrong; the rule of three does.
    total = max(1, counts[:, 1].sum())
    margin = min(1, max((high - low) / 2, 3 / total))
    return Estimate(
        round(float(counts[:, 0].sum() / total), 4), round(float(margin), 4), len(counts)
    )
