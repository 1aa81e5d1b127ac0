"""Weighing the models' answers and the sources' votes into a belief about each phrase."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbmatch.guess import cloze, termhood
from kbmatch.guess.cues import Cue
from kbmatch.guess.maths import LeaveOneOut, nearness, softmax
from kbmatch.guess.models import Floats, Models
from kbmatch.guess.phrases import Form, Phrase, PhraseKey
from kbmatch.text.language import Language

NEVER = -30.0
# Each kind of evidence in log odds, as tuned on the dev sets.
_NAMED, _MEANT, _LISTED_NEARBY = 0.25, 8.3, 3.3
_ALIKE, _NEIGHBOURS = 6.7, 3.3
_CAPITALISED = 1.0
_ROUNDS = 6
_BALANCE = 0.4
_EXAMPLE_LIKENESS = 20.0


class Belief(NamedTuple):
    """`scores` has a log odds for each cue, apart from the phrase's own votes.

    A name is no entity if a rival cue wins. Any other phrase has log odds of being an `entity`.
    """

    scores: Floats
    entity: float = 0.0


def about_phrases(
    keyed: Mapping[PhraseKey, Phrase], cues: Sequence[Cue], models: Models, language: Language
) -> dict[PhraseKey, Belief]:
    phrases = list(keyed.values())
    reading = cloze.read(phrases, cues, models, language)
    votes = np.array([votes_by_cue(phrase.votes, cues) for phrase in phrases])
    is_term = np.array([phrase.form is Form.TERM for phrase in phrases])
    entity, weights = np.zeros(len(phrases), np.float32), (~is_term).astype(np.float32)
    if is_term.any() and any(cue.is_lower_case for cue in cues):
        terms = [phrase for phrase in phrases if phrase.form is Form.TERM]
        own = cloze.Reading(*(part[is_term] for part in reading))
        entity[is_term] = termhood.term_odds(terms, own, cues, models, language)
        fit, is_known = np.array([(term.fit, term.is_known) for term in terms]).T
        weights[is_term] = termhood.chance(entity[is_term], fit, is_known)

    is_listed = np.array([phrase.is_listed for phrase in phrases])
    listed = np.stack([nearness(reading.vectors, is_listed & (own > 0)) for own in votes.T], axis=1)
    first = _NAMED * reading.named + _MEANT * reading.meant
    for group in filter(np.any, (is_term, ~is_term)):
        first[group] -= first[group].mean(axis=0)  # Some nouns are likelier whatever the phrase.
    first += _LISTED_NEARBY * listed
    first -= _CAPITALISED * np.outer(~is_term, [cue.is_lower_case for cue in cues])
    first[np.outer(is_term, [not cue.is_lower_case for cue in cues])] = NEVER

    alike = LeaveOneOut(reading.features, weights)
    is_rival, pairs, scores = np.array([not cue.type for cue in cues]), _pairs(keyed), first
    for _ in range(_ROUNDS):
        shares = softmax(scores + votes)
        scores = (
            first
            + _ALIKE * alike.predict(shares)
            + _NEIGHBOURS * _mean_of_neighbours(shares * weights[:, None], pairs)
            + _base_rates(shares[~is_term], is_rival)
        )
    return dict(zip(keyed, map(Belief, scores, entity.tolist()), strict=True))


def about_word_runs(
    texts: Mapping[PhraseKey, str], cues: Sequence[Cue], models: Models, language: Language
) -> dict[PhraseKey, Belief]:
    """Asking what "within a mile" is tells nothing, so these go by the examples alone."""
    if not texts:
        return {}
    rows = termhood.likeness_to_examples(list(texts.values()), cues, models)
    return {
        key: Belief(_EXAMPLE_LIKENESS * row, termhood.word_run_odds(text, row.max(), language))
        for (key, text), row in zip(texts.items(), rows, strict=True)
    }


def about_abbreviation(full: Phrase, belief: Belief, fit: float, cues: Sequence[Cue]) -> Belief:
    """An abbreviation is a name, and is whatever it stands for."""
    scores = belief.scores + votes_by_cue(full.votes, cues)
    is_rival = np.array([not cue.type for cue in cues])
    if full.form is Form.TERM and is_rival.any():
        entity = np.clip(termhood.chance(belief.entity, fit, full.is_known), 1e-6, 1 - 1e-6)
        shares = np.where(is_rival, (1 - entity) / is_rival.sum(), entity * softmax(scores))
        scores = np.log(shares + 1e-12)
    return Belief(scores)


def votes_by_cue(votes: Mapping[str | None, float], cues: Sequence[Cue]) -> Floats:
    return np.array([votes.get(cue.type, 0) for cue in cues], np.float32)


def _base_rates(names: Floats, is_rival: NDArray[np.bool_]) -> Floats:
    """Rivals lose where the types hold most names. Small types gain, lest large ones eat them."""
    sizes = names.sum(axis=0) / max(1, len(names))
    own = sizes[~is_rival]
    balance = _BALANCE * np.log((own.mean() + 0.01) / (sizes + 0.01))
    rates: Floats = np.where(is_rival, 0.6 - 2.1 * own.sum(), balance)
    return rates


def _pairs(phrases: Mapping[PhraseKey, Phrase]) -> list[tuple[int, int]]:
    rows = {key: row for row, key in enumerate(phrases)}
    pairs = ((rows[key], rows.get(n)) for key, own in phrases.items() for n in own.neighbours)
    return sorted((row, other) for row, other in pairs if other is not None and other != row)


def _mean_of_neighbours(values: Floats, pairs: list[tuple[int, int]]) -> Floats:
    rows, others = np.array(pairs, int).reshape(-1, 2).T
    sums = np.zeros_like(values)
    np.add.at(sums, rows, values[others])
    # One neighbour says less than several.
    means: Floats = sums / (np.bincount(rows, minlength=len(values)) + 0.5)[:, None]
    return means
