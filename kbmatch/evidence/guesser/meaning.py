"""How near in meaning phrases are to each type, by the sentence encoder."""

from collections.abc import Sequence

import numpy as np

from kbmatch.evidence.guesser.cues import Cue
from kbmatch.evidence.guesser.models import Models
from kbmatch.maths import Floats, unit

_SAME_MEANING = 0.6


def near_nouns(vectors: Floats, cues: Sequence[Cue], models: Models) -> Floats:
    return np.stack([(vectors @ models.embed(cue.nouns).T).max(axis=1) for cue in cues], axis=1)


def likeness(vectors: Floats, cues: Sequence[Cue], models: Models) -> dict[str, Floats]:
    """Each feature has a row for each phrase and a column for each cue."""
    centre = vectors.mean(axis=0)
    centred = unit(vectors - centre)

    def near(texts: Sequence[str], nearest: int) -> Floats:
        """Give the likeness to the nearest texts and to all, without what all phrases share."""
        if not texts:
            return np.zeros(len(vectors), np.float32)
        members = unit(models.embed(texts) - centre)
        best = np.sort(centred @ members.T)[:, -nearest:].mean(axis=1)
        both: Floats = 5 * (best + centred @ unit(members.mean(axis=0)))
        return both

    nouns = near_nouns(vectors, cues, models)
    columns = {
        "like the examples": [near(_examples(cue), 1) for cue in cues],
        "like the known members": [
            near(cue.examples or cue.known or cue.typical, 3) for cue in cues
        ],
        "like typical members": [near(cue.typical or cue.nouns, 3) for cue in cues],
        "like the description": [near([cue.description], 1) for cue in cues],
    }
    return {
        **{name: np.stack(values, axis=1) for name, values in columns.items()},
        "like the type's nouns": 10 * nouns,
        "restates the type": 10 * (nouns - _SAME_MEANING).clip(min=0),  # "Rare diseases".
    }


def _examples(cue: Cue) -> Sequence[str]:
    """The masked model's own members stand in where a type has nothing else."""
    return cue.typical if cue.is_only_described and cue.is_lower_case else cue.examples
