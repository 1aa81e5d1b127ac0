"""Reading "NAME is a ___." for each type."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from kbmatch.evidence.guesser.cues import Cue, is_noun
from kbmatch.evidence.guesser.meaning import near_nouns
from kbmatch.evidence.guesser.models import Models, prompt
from kbmatch.maths import Floats, softmax
from kbmatch.text.language import Language

NOUN = "the blank is the type's noun"
_WORDS_READ = 10
_ROWS_AT_ONCE = 256


def states_of(
    phrases: Sequence[tuple[str, Sequence[str]]], models: Models, language: Language
) -> Floats:
    """Give the model's state at the blank, as a mean over each phrase's contexts."""
    prompts = [
        prompt(language.prompts["kind"], context=context, name=text[:1].upper() + text[1:])
        for text, contexts in phrases
        for context in contexts
    ]
    counts = np.array([len(contexts) for _, contexts in phrases])
    sums = np.add.reduceat(models.fill(prompts), np.cumsum(counts) - counts)
    means: Floats = (sums / counts[:, None]).astype(np.float32)
    return means


@lru_cache(maxsize=1)
def _nouns(words: tuple[str, ...], function_words: frozenset[str]) -> NDArray[np.bool_]:
    language = Language(function_words=function_words)
    return np.array([is_noun(word, language) for word in words])


def read(
    states: Floats, cues: Sequence[Cue], models: Models, language: Language
) -> dict[str, Floats]:
    """Each feature has a row for each state, and a column for each type and perhaps each rival."""
    # Words that the model offers for any name say little of this one.
    usual = models.log_probabilities(states.mean(axis=0, keepdims=True))
    handicap = np.where(_nouns(tuple(models.words), language.function_words), usual / 2, 1e3)
    pieces = [sorted({models.first_piece(head) for head in cue.heads}) for cue in cues]
    named, answers, weights = [], [], []
    for start in range(0, len(states), _ROWS_AT_ONCE):
        rows = models.log_probabilities(states[start : start + _ROWS_AT_ONCE])
        named.append(np.stack([np.logaddexp.reduce(rows[:, ids], axis=1) for ids in pieces], 1))
        rows -= handicap
        answers.append(np.argpartition(rows, -_WORDS_READ, axis=1)[:, -_WORDS_READ:].copy())
        weights.append(softmax(np.take_along_axis(rows, answers[-1], axis=1)))
    distinct, places = np.unique(np.concatenate(answers), return_inverse=True)
    meanings = models.embed([models.words[index].strip() for index in distinct])
    chosen = near_nouns(meanings, cues, models)[places.reshape(-1, _WORDS_READ)]
    return {
        NOUN: np.concatenate(named) / 4,
        "the blank means the type": 10 * np.einsum("pw,pwc->pc", np.concatenate(weights), chosen),
    }
