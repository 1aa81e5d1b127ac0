"""Whether a phrase in lower case is an entity at all. Most noun phrases are not."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from kbmatch.guess.cloze import Reading
from kbmatch.guess.cues import Cue
from kbmatch.guess.maths import LeaveOneOut, nearness, sigmoid, unit
from kbmatch.guess.models import Floats, Models
from kbmatch.guess.phrases import Phrase
from kbmatch.text.frequency import zipf
from kbmatch.text.language import Language

# The weights are a logistic regression's, fitted on the dev sets and rounded.
_BIAS = -2.7
_KNOWN = 2.4
_USUAL_EVIDENCE = 6.0
_SURE = 0.6
_RAREST_ZIPF = 2.5
_LIKE_EXAMPLES, _STEEPNESS = 0.47, 14.0


def chance(odds: Any, fit: Any, is_known: Any) -> Any:
    """Give a mention's chance, from its phrase's odds, its borders and whether a source has it."""
    return sigmoid(odds + 0.7 * fit + _KNOWN * is_known)


def chance_by_wording(text: str, fit: float, language: Language) -> float:
    """Give a mention's chance with no model to ask."""
    return float(chance(_wording(text, language) + _USUAL_EVIDENCE, fit, False))


def term_odds(
    terms: Sequence[Phrase],
    reading: Reading,
    cues: Sequence[Cue],
    models: Models,
    language: Language,
) -> Floats:
    """Give log odds. Terms that are like sure ones gain."""
    wanted = np.array([cue.is_lower_case for cue in cues])
    is_background = np.array([term.text in language.background for term in terms])
    named = reading.named - reading.named.mean(axis=0)
    meant = reading.meant - reading.meant[is_background if is_background.any() else ...].mean(0)
    typical = _near_typical(reading.vectors, cues, models)
    alone = (
        0.38 * named[:, wanted].max(axis=1)
        + 2.8 * (meant[:, wanted].max(axis=1) - meant[:, ~wanted].max(axis=1, initial=0))
        + 4.4 * typical
        + 12.7 * typical.mean()  # In a cookery book, any noun may be a food.
        - 15.5 * (reading.restates[:, wanted].max(axis=1) - 0.6).clip(min=0)  # "Rare diseases".
        + [_wording(term.text, language) for term in terms]
    )
    is_known = np.array([term.is_known for term in terms])
    sure = chance(alone, np.array([term.fit for term in terms]), is_known) > _SURE
    sure |= [term.is_listed for term in terms]
    alike = LeaveOneOut(reading.features, np.ones(len(terms), np.float32))
    likeness = alike.predict((sure - sure.mean())[:, None].astype(np.float32))[:, 0]
    likeness = np.clip(likeness / (likeness.std() + 1e-9), -3, 4)
    odds: Floats = alone + 0.3 * likeness + 2.0 * nearness(reading.vectors, sure)
    return odds


def likeness_to_examples(texts: Sequence[str], cues: Sequence[Cue], models: Models) -> Floats:
    """Give a row for each text and a column for each cue, once what all texts share is removed."""
    vectors = models.embed(texts)
    centre = vectors.mean(axis=0)
    vectors, likeness = unit(vectors - centre), np.full((len(texts), len(cues)), -1, np.float32)
    for column, cue in enumerate(cues):
        if cue.is_lower_case and cue.examples:
            examples = unit(models.embed(cue.examples) - centre)
            nearest = (vectors @ examples.T).max(axis=1)
            likeness[:, column] = (nearest + vectors @ unit(examples.mean(axis=0))) / 2
    return likeness


def word_run_odds(text: str, likeness: float, language: Language) -> float:
    first, *rest = text.lower().split()
    shape: float = 0.02 * len(rest) - 0.08 * (first in language.function_words)
    return _STEEPNESS * (likeness + shape - _LIKE_EXAMPLES)


def _near_typical(vectors: Floats, cues: Sequence[Cue], models: Models) -> Floats:
    """Give each row's mean likeness to the three nearest members of the type that suits it best."""
    members = [cue.typical or cue.nouns for cue in cues if cue.is_lower_case]
    near = [np.sort(vectors @ models.embed(own).T)[:, -3:].mean(axis=1) for own in members]
    best: Floats = np.max(near, axis=0)
    return best


def _wording(text: str, language: Language) -> float:
    """Terms are of several rare words, and are in the singular."""
    words: list[str] = re.findall(r"\w+", text.lower()) or [""]
    return (
        _BIAS
        - 0.52 * max(zipf(words[0], language.code), _RAREST_ZIPF)
        - 0.42 * max(zipf(words[-1], language.code), _RAREST_ZIPF)
        - 1.5 * (len(words) == 1)
        - 0.5 * words[-1].endswith("s")
        - 3.0 * words[-1].isdigit() * (len(words) == 1)
    )
