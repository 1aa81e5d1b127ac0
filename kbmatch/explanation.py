"""Why each candidate got its label, or none."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

from gazetteers.lookup import Entry, entry_of
from gazetteers.store import tidy
from kbmatch.candidates.names import MAX_NAME_TOKENS
from kbmatch.evidence.names.senses import Decider, Query, weight
from kbmatch.evidence.source import Trust
from kbmatch.model.decoder import Decision, Decoded
from kbmatch.model.label_model import Verdicts


@dataclass(frozen=True)
class Explanation:
    """What was decided about a candidate, and why.

    Args:
        text: Its words.
        start: Its first character.
        end: The character after its last.
        outcome: Labelled, undecided, rejected or suspect.
        reason: The reason of the evidence that is credited.
        types: Its label, or the types that it may have.
        source: The source of that evidence.
        entries: What the sources hold for it and its parts, the weightiest first.
        score: The chance of its label, or else of its being an entity.
        parts: For each source, the log odds that it adds to the candidate's being an entity, and to
            its likeliest type against the others. It is empty where nothing was weighed.
    """

    text: str
    start: int
    end: int
    outcome: str
    reason: str
    types: tuple[str, ...]
    source: str | None
    entries: tuple[Entry, ...]
    score: float
    parts: dict[str, tuple[float, float]]


def explanations(
    corpus: Iterable[Decoded], verdicts: Verdicts, decider: Decider
) -> list[Explanation]:
    found, shares = [], verdicts.weights.type_shares(verdicts.features)
    for sentence, _, decisions in corpus:
        for decision in filter(_is_of_note, decisions):
            start, end = sentence.characters(decision)
            entries = _entries(decider, tidy(sentence.text[start:end]))
            if not entries:
                edges = range(
                    decision.start, min(decision.end, decision.start + MAX_NAME_TOKENS) + 1
                )
                inside = (tidy(sentence.words(*extent)) for extent in combinations(edges, 2))
                entries = [entry for name in inside for entry in _entries(decider, name)]
            parts = verdicts.weights.parts(verdicts.features, shares, decision.row)
            found.append(
                Explanation(
                    text=sentence.text[start:end],
                    start=sentence.offset + start,
                    end=sentence.offset + end,
                    outcome=decision.outcome.value,
                    reason=decision.why,
                    types=decision.types,
                    source=decision.evidence.source if decision.evidence.scores else None,
                    entries=tuple(entries),
                    score=1.0 if decision.score is None else decision.score,
                    parts=parts if decision.scores else {},
                )
            )
    return found


def _is_of_note(decision: Decision) -> bool:
    """A gold sentence rejects every word that is in no entity."""
    return decision.label is not None or decision.evidence.trust is not Trust.GOLD


def _entries(decider: Decider, name: str) -> list[Entry]:
    _, found = next(decider.senses([Query(name, at_candidate=True)]))
    return [
        entry_of(sense, lexicon)
        for lexicon, senses in zip(decider.lexicons, found, strict=True)
        for sense in sorted(senses, key=lambda sense: -weight(name, sense))
    ]
