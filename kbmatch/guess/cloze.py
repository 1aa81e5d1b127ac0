"""Reading "NAME is a ___." for each cue."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kbmatch.guess.cues import Cue, is_noun
from kbmatch.guess.maths import softmax, unit
from kbmatch.guess.models import Floats, Models, prompt
from kbmatch.guess.phrases import Phrase
from kbmatch.text.language import Language

_WORDS_READ = 10
_ROWS_AT_ONCE = 256


class Reading(NamedTuple):
    """A row for each phrase, and from `named` on a column for each cue."""

    vectors: Floats
    """The phrase's meaning, by the sentence encoder."""
    features: Floats
    """Those, beside the masked model's state at the blank."""
    named: Floats
    """The log probability that the blank is one of the cue's own nouns."""
    meant: Floats
    """How near in meaning to those nouns the model's own answers are."""
    restates: Floats
    """How near to them the phrase itself is."""


def read(
    phrases: Sequence[Phrase], cues: Sequence[Cue], models: Models, language: Language
) -> Reading:
    template = language.prompts["kind"]
    states = models.fill(
        [prompt(template, context=p.context, name=p.text[:1].upper() + p.text[1:]) for p in phrases]
    )

    # Words that the model offers for any name say little of this one.
    usual = models.log_probabilities(states.mean(axis=0, keepdims=True))
    handicap = np.where([is_noun(word, language) for word in models.words], usual / 2, 1e3)
    pieces = [sorted({models.first_piece(head) for head in cue.heads}) for cue in cues]
    named, answers, weights = [], [], []
    for start in range(0, len(states), _ROWS_AT_ONCE):
        rows = models.log_probabilities(states[start : start + _ROWS_AT_ONCE])
        named.append(np.stack([np.logaddexp.reduce(rows[:, own], axis=1) for own in pieces], 1))
        telling = rows - handicap
        answers.append(np.argpartition(-telling, _WORDS_READ, axis=1)[:, :_WORDS_READ])
        weights.append(softmax(np.take_along_axis(telling, answers[-1], axis=1)))
    distinct, places = np.unique(np.concatenate(answers), return_inverse=True)
    meanings = models.embed([models.words[index].strip() for index in distinct])
    chosen = _near_nouns(meanings, cues, models)[places.reshape(-1, _WORDS_READ)]
    meant = np.einsum("pw,pwc->pc", np.concatenate(weights), chosen)
    vectors = models.embed([phrase.text for phrase in phrases])
    features = np.hstack(
        [unit((states - states.mean(axis=0)) / (states.std(axis=0) + 1e-6)), vectors]
    )
    restates = _near_nouns(vectors, cues, models)
    return Reading(vectors, features, np.concatenate(named), meant, restates)


def _near_nouns(vectors: Floats, cues: Sequence[Cue], models: Models) -> Floats:
    return np.stack([(vectors @ models.embed(cue.nouns).T).max(axis=1) for cue in cues], axis=1)
