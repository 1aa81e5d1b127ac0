"""The one decoder: from distributions to spans that do not overlap.

Gold sentences bind it, then the user's lists, patterns, blocks and decisions. The label model's
likeliest candidates take the tokens that are left.
"""

from collections.abc import Collection, Iterator, Mapping
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from corpora import OUTSIDE, Sentence, Span, Undecided
from gazetteers import TypeSet
from gazetteers.sources import EXAMPLES
from gazetteers.store import name_key
from kbmatch.evidence.chat import TEACHER
from kbmatch.evidence.names.reasons import Reason
from kbmatch.evidence.source import Evidence, Form, Parsed, Trust
from kbmatch.maths import Floats
from kbmatch.model.block import Block, Candidate
from kbmatch.model.document import DOCUMENT, SAME_NAME

LIKELY = 0.25
"""A label raises the expected F1 if its chance is over half that F1, which is often near 0.5."""
_LIKELY_IF_TAUGHT = 0.5
POSSIBLE = 0.1
_CLEAR_LEAD = 1.1
_RUNNER_UP = 0.2


class Outcome(StrEnum):
    LABELLED = "labelled"
    UNDECIDED = "undecided"
    REJECTED = "rejected"
    SUSPECT = "suspect"


class Decision(Struct, frozen=True, gc=False):
    """`types` are the label, or those that an undecided span may have. `row` is the candidate's."""

    start: int
    end: int
    outcome: Outcome
    types: tuple[str, ...]
    score: float | None
    scores: dict[str, float] | None
    evidence: Evidence
    row: int
    qid: str | None = None

    @property
    def label(self) -> str | None:
        return self.types[0] if self.outcome is Outcome.LABELLED else None

    @property
    def why(self) -> str:
        reason = self.evidence.reason or f"says {self.evidence.source}"
        return f"{reason} {self.evidence.clue!r}" if self.evidence.clue else str(reason)


class Decoded(NamedTuple):
    sentence: Sentence
    pos: str
    decisions: list[Decision]

    def labelled(self, language: str, exhaustive: bool | None) -> Sentence:
        spans: dict[Outcome, list[Span]] = {Outcome.LABELLED: [], Outcome.SUSPECT: []}
        undecided = []
        for d in self.decisions:
            if d.outcome is Outcome.UNDECIDED:
                undecided.append(Undecided(d.start, d.end, d.why, d.types, d.score, d.scores))
            elif d.outcome is not Outcome.REJECTED:
                fields = d.types[0], d.qid, d.evidence.source, d.score, (), d.scores
                spans[d.outcome].append(Span(d.start, d.end, *fields))
        return replace(
            self.sentence,
            spans=tuple(spans[Outcome.LABELLED]),
            undecided=tuple(undecided),
            suspect=tuple(spans[Outcome.SUSPECT]),
            language=language,
            exhaustive=exhaustive,
        )


def decode(block: Block, distributions: Floats) -> Iterator[Decoded]:
    blocks, table = block.context.types.blocks, distributions[:, :-1].round(2).tolist()
    for place, (parsed, rows) in enumerate(zip(block.parsed, block.rows_of, strict=True)):
        options, taught = [], block.taught.get(place)
        for row in rows:
            candidate = block.candidates[row]
            chances = {name: p for name, p in zip(block.labels, table[row], strict=False) if p}
            # A teacher leaves nothing open, and most phrases are not worth a word.
            if chances or candidate.binding or not (taught or candidate.form is Form.PHRASE):
                likely = _LIKELY_IF_TAUGHT if taught else LIKELY
                blocked = blocks.get(candidate.key, ())
                options.append(_decided(candidate, row, chances, blocked, likely))
        sentence = replace(parsed.sentence, teacher=taught) if taught else parsed.sentence
        yield Decoded(sentence, parsed.analysis.pos, _without_overlaps(options))


def decode_predicted(parsed: Parsed, types: TypeSet, blocks: Mapping[str, set[str]]) -> Decoded:
    """A tagger's spans, which are on the sentence, take the place of the label model's."""
    sentence, options = parsed.sentence, []
    for name in (name for name in parsed.names if name.trust):
        options.append(_bound(name, 0, blocks.get(name_key(sentence.text_of(name)), ())))
    for span in sentence.spans:
        label, score = types.own_name(span.label), span.score or 0
        if label not in blocks.get(name_key(sentence.text_of(span)), ()):
            found = Evidence(span.start, span.end, "tagger", {label: score})
            options.append(
                Decision(*found.extent, Outcome.LABELLED, (label,), score, None, found, 0)
            )
    usable = [option for option in options if option and option.outcome is not Outcome.SUSPECT]
    usable.sort(key=lambda option: option.start)
    return Decoded(sentence, parsed.analysis.pos, _without_overlaps(usable))


def _decided(
    candidate: Candidate,
    row: int,
    chances: dict[str, float],
    blocked: Collection[str],
    likely: float,
) -> Decision:
    if (binding := candidate.binding) and (decision := _bound(binding, row, blocked)):
        return decision
    if blocked:
        chances = {name: chance for name, chance in chances.items() if name not in blocked}
        if not chances:
            return _blocked(candidate.start, candidate.end, row)
    if binding and len(binding.types) > 1:  # Evidence may choose among the user's types, no more.
        chances = {t: chances.get(t, 0) + 1e-3 for t in binding.types if t not in blocked}
        chances = {name: round(p / sum(chances.values()), 2) for name, p in chances.items()}
    return _weighed(candidate, row, chances, likely)


def _bound(binding: Evidence, row: int, blocked: Collection[str]) -> Decision | None:
    """Give what binding evidence demands, unless it leaves a choice."""
    (start, end), types = binding.extent, binding.types
    if binding.label in blocked and binding.trust is not Trust.GOLD:
        return _blocked(start, end, row)
    if binding.scores.get(OUTSIDE) == 1:
        refused = tuple(name for name in binding.scores if name not in (OUTSIDE, *blocked))
        outcome = Outcome.SUSPECT if refused else Outcome.REJECTED
        return Decision(start, end, outcome, refused, None, None, binding, row)
    if binding.scores.get(binding.label or "") == 1:
        return Decision(start, end, Outcome.LABELLED, types, 1.0, None, binding, row, binding.qid)
    return None


def _blocked(start: int, end: int, row: int) -> Decision:
    refusal = Evidence(start, end, "block", {OUTSIDE: 1}, Reason.BLOCKED, Trust.USER)
    return Decision(start, end, Outcome.REJECTED, (), None, None, refusal, row)


def _weighed(candidate: Candidate, row: int, chances: dict[str, float], likely: float) -> Decision:
    start, end, first = candidate.start, candidate.end, candidate.binding or candidate.evidence[0]
    if not chances:
        is_open = candidate.form is Form.LOOKED_UP and first.scores.get(OUTSIDE) != 1
        outcome = Outcome.UNDECIDED if is_open or candidate.binding else Outcome.REJECTED
        return Decision(start, end, outcome, (), None, None, first, row)
    ranked = sorted(chances, key=chances.__getitem__, reverse=True)
    label, total = ranked[0], min(1, round(sum(chances.values()), 2))
    best, runner_up = chances[label], chances[ranked[1]] if len(ranked) > 1 else 0
    scores, backer = {**chances, OUTSIDE: round(1 - total, 2)}, _backer(candidate, label)
    # What the user left open stays so until some other source has a view.
    is_left_open = candidate.binding is not None and len(candidate.evidence) == 1
    if best >= likely and best > _CLEAR_LEAD * runner_up and not is_left_open:
        outcome, qid = Outcome.LABELLED, backer.qid
        return Decision(start, end, outcome, (label,), best, scores, backer, row, qid)
    if total < POSSIBLE and not candidate.binding:
        return Decision(start, end, Outcome.REJECTED, (), total, scores, backer, row)
    types = tuple(name for name, chance in chances.items() if chance > _RUNNER_UP * best)
    return Decision(start, end, Outcome.UNDECIDED, types, total, scores, backer, row)


def _backer(candidate: Candidate, label: str) -> Evidence:
    """Credit a label to a teacher, or else to the first source that gave it, if possible alone."""
    backers = [evidence for evidence in candidate.evidence if label in evidence.scores]
    backers = backers or [Evidence(candidate.start, candidate.end, DOCUMENT, {label: 1}, SAME_NAME)]
    backer = max(backers, key=lambda one: (one.trust is Trust.TEACHER, len(one.scores) == 1))
    return replace(backer, trust=candidate.binding.trust if candidate.binding else Trust.DISTANT)


def _without_overlaps(options: list[Decision]) -> list[Decision]:
    def rank(option: Decision) -> tuple[int, bool, float]:
        if trust := option.evidence.trust:
            return trust, option.outcome is not Outcome.REJECTED, option.end - option.start
        is_open = option.outcome is Outcome.UNDECIDED
        return trust, option.outcome is Outcome.LABELLED, (option.score or 0) + is_open

    if all(one.end <= other.start for one, other in pairwise(options)):
        return options
    holders: dict[int, Decision] = {}
    for option in sorted(options, key=rank, reverse=True):
        tokens = range(option.start, option.end)
        if all(_may_take_in(option, holders[at]) for at in tokens if at in holders):
            holders |= dict.fromkeys(tokens, option)
    return [holder for at, holder in sorted(holders.items()) if at == holder.start]


def _may_take_in(option: Decision, holder: Decision) -> bool:
    """A blocked name does not block those around it, and an example may be part of a name."""
    is_longer = option.end - option.start > holder.end - holder.start
    if not (is_longer and option.start <= holder.start and holder.end <= option.end):
        return False
    if holder.outcome is Outcome.REJECTED:
        return holder.evidence.trust is Trust.USER and option.outcome is not Outcome.REJECTED
    is_taught = option.label is not None and option.evidence.source == TEACHER
    return is_taught and holder.evidence.source == EXAMPLES
