"""From beliefs about phrases to mentions in a sentence."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from gazetteers import TypeSet
from gazetteers.store import name_key
from kbmatch.guess.beliefs import NEVER, Belief, votes_by_cue
from kbmatch.guess.cues import Cue
from kbmatch.guess.maths import sigmoid, softmax
from kbmatch.guess.phrases import Candidate, Form, PhraseKey
from kbmatch.guess.termhood import chance
from kbmatch.guess.votes import votes_of
from kbmatch.mentions import Mention, Outcome, Reason, Settled, Step

Ranked = tuple[float, Mention]
"""Of two that overlap, the higher stays."""

_LIKELY, _POSSIBLE = 0.5, 0.15
_RUNNER_UP = 0.2
_RANK_A_WORD = 0.1
# The user's rules: a guess may not cut into them.
_FIRM = (Reason.PATTERN, Reason.ORDINARY_WORD)
# What the words around a name decided, which a belief about the name alone cannot know.
_OF_THE_PLACE = (Reason.TEAM, Reason.IS_TITLE)


class Verdicts:
    def __init__(
        self, beliefs: Mapping[PhraseKey, Belief], cues: Sequence[Cue], types: TypeSet
    ) -> None:
        self._beliefs, self._cues, self._types = beliefs, cues, types
        self._names = list(types.types)
        self._blocked = [set(map(name_key, kind.block)) for kind in types.types.values()]

    def of(self, settled: Settled, candidates: Iterable[Candidate]) -> Iterator[Ranked]:
        decided = {(mention.start, mention.end): mention for mention in settled.mentions}
        for candidate in candidates:
            old, key = decided.get(candidate[:2]), candidate.key(settled.sentence)
            belief = self._beliefs.get(key)
            if old and old.step is Step.GOLD and candidate.form is not Form.NAME:
                yield 1 + _RANK_A_WORD * old.length, old
            elif old and (belief is None or old.step is Step.GOLD or old.reason in _OF_THE_PLACE):
                yield _LIKELY, old
            elif belief:
                yield from self._judged(candidate, belief, old, name_key(key[1]))
            elif self._may_doubt(candidate) and candidate.form is not Form.WORDS:
                yield candidate.fit - 10, _undecided(candidate, Reason.BEYOND_BUDGET)

    def _judged(
        self, candidate: Candidate, belief: Belief, old: Mention | None, key: str
    ) -> Iterator[Ranked]:
        start, end, form, fit = candidate
        scores = belief.scores + votes_by_cue(votes_of(old, self._types), self._cues)
        is_blocked = [key in names for names in self._blocked]
        shares = softmax(scores)[: len(self._names)]
        if any(
            blocked and share == shares.max()
            for blocked, share in zip(is_blocked, shares, strict=True)
        ):
            entity, rank, borders = 0.0, 0.0, 1.0
        elif form is Form.NAME:
            entity, rank, borders = float(shares.sum()), _LIKELY, sigmoid(fit)
        else:
            entity = chance(belief.entity, fit, bool(old and old.label))
            rank, borders = entity + _RANK_A_WORD * (end - start), 1.0
        shares = softmax(scores[: len(self._names)] + [NEVER * own for own in is_blocked])
        label, share = self._names[shares.argmax()], float(shares.max())
        if entity > _LIKELY and share > _LIKELY:
            agrees = old and old.label == label
            yield (
                rank,
                old if old and agrees else guessed(start, end, label, entity * share * borders),
            )
        elif entity > _LIKELY:
            close = zip(self._names, shares > _RUNNER_UP * share, strict=True)
            possible = tuple(name for name, is_close in close if is_close)
            yield rank, _undecided(candidate, Reason.UNSURE_OF_TYPE, possible)
        elif entity > _POSSIBLE and self._may_doubt(candidate):
            doubt = _undecided(candidate, Reason.MAY_BE_NOTHING)
            yield entity, replace(doubt, score=round(float(entity), 2))
        elif old or form is Form.NAME:
            yield entity, Mention(start, end, Outcome.REJECTED, Step.GUESSER, Reason.NONE_OF_THESE)

    def _may_doubt(self, candidate: Candidate) -> bool:
        """Under exhaustive types, training takes whatever is undecided for an entity."""
        return candidate.form is Form.NAME or not self._types.exhaustive


def guessed(start: int, end: int, label: str, score: float) -> Mention:
    why = Outcome.LABELLED, Step.GUESSER, Reason.GUESSED
    return Mention(start, end, *why, (label,), Step.GUESSER.value, score=round(float(score), 2))


def without_overlaps(options: Iterable[Ranked], earlier: Sequence[Mention]) -> list[Mention]:
    firm = [old for old in earlier if old.step is Step.USER or old.reason in _FIRM]
    taken: list[Mention] = []
    for _, new in sorted(options, key=lambda option: -option[0]):
        is_free = all(
            old.step is Step.USER and old.yields_to(new) for old in firm if old.overlaps(new)
        )
        if is_free and not any(map(new.overlaps, taken)):
            taken.append(new)
    return taken


def _undecided(candidate: Candidate, reason: Reason, types: tuple[str, ...] = ()) -> Mention:
    return Mention(candidate.start, candidate.end, Outcome.UNDECIDED, Step.GUESSER, reason, types)
