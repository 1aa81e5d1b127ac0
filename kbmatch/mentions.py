"""A decision about some tokens: who made it, why, and how surely."""

from enum import Enum
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from corpora import Sentence, Span, Undecided


class Step(Enum):
    """Who decided. Nothing overrules the user; the others are evidence, and may be revised."""

    GOLD = "gold"
    """A name of the gold sentences. Outside them, its borders are only evidence."""
    USER = "user"
    GAZETTEER = "gazetteer"
    RULE = "rule"
    RECOGNISER = "spaCy"
    DOCUMENT = "document"
    GUESSER = "guesser"
    TAGGER = "tagger"


class Outcome(Enum):
    LABELLED = "labelled"
    UNDECIDED = "undecided"
    REJECTED = "rejected"
    SUSPECT = "suspect"


class Reason(Enum):
    """The values are for people to read."""

    IN_GOLD = "as in the gold sentences"
    LISTED = "listed term"
    LISTED_AS_UNDECIDED = "listed as undecided"
    IN_FULL_LIST = "in a full list of candidates"
    NOT_IN_FULL_LIST = "not in the full list of candidates"
    BLOCKED = "blocked"

    KNOWN = "known name"
    AMBIGUOUS = "ambiguous"
    OUTRANKED = "outranked by a thing of no wanted type"
    UNWANTED = "known, but of no wanted type"
    UNKNOWN = "unknown name"
    NOT_ASKED = "not in the cache"
    DISTRUSTED = "the gold sentences contradict such labels"
    FRAGMENT = "only part of it is known"

    PATTERN = "pattern"
    HEAD_WORD = "head word"
    FIRST_WORD = "first word"
    IS_TITLE = "a title"
    AFTER_TITLE = "title"
    GIVEN_NAME = "given name and surname"
    INITIAL = "initial and surname"
    KNOWN_SURNAME = "known surname"
    TEAM = "a place that stands for its team"
    ORDINARY_WORD = "an ordinary word"
    ALSO_ORDINARY = "also an ordinary word"

    SURNAME = "surname of a full name"
    ABBREVIATION = "abbreviation"
    SAME_NAME = "same name nearby"
    SHORT_FORM = "first word of a full name"

    RECOGNISED = "spaCy's recogniser"
    PREDICTED = "predicted"

    GUESSED = "guessed"
    UNSURE_OF_TYPE = "the guesser is unsure of its type"
    MAY_BE_NOTHING = "the guesser is unsure that it is an entity"
    NONE_OF_THESE = "the guesser finds it of no wanted type"
    BEYOND_BUDGET = "too rare for the guesser's budget"


class Mention(Struct, frozen=True):
    """`types` holds the label, or for an undecided mention the types that it might have.

    `source` names a gazetteer or list, and `clue` is the word on which a rule acted. `score` is
    how far a label is to be trusted, or a doubt's chance of being an entity. A
    mention that `is_final` is not revised by the document.
    """

    start: int
    end: int
    outcome: Outcome
    step: Step
    reason: Reason
    types: tuple[str, ...] = ()
    source: str | None = None
    qid: str | None = None
    score: float = 1.0
    clue: str | None = None
    is_final: bool = False

    @classmethod
    def of_types(
        cls,
        start: int,
        end: int,
        types: tuple[str, ...],
        step: Step,
        reason: Reason,
        clue: str | None = None,
    ) -> "Mention":
        """Evidence that fits several types narrows the choice without making it."""
        outcome = Outcome.LABELLED if len(types) == 1 else Outcome.UNDECIDED
        return cls(start, end, outcome, step, reason, types, step.value, clue=clue)

    @property
    def label(self) -> str | None:
        return self.types[0] if self.outcome is Outcome.LABELLED else None

    @property
    def length(self) -> int:
        return self.end - self.start

    @property
    def why(self) -> str:
        return f"{self.reason.value} {self.clue!r}" if self.clue else self.reason.value

    def yields_to(self, other: "Mention") -> bool:
        """Evidence may choose among the types that the user gave a name, and do no more."""
        if self.step is not Step.USER:
            return True
        is_same = (self.start, self.end) == (other.start, other.end)
        if self.outcome is Outcome.REJECTED:  # A block is of one name, not of those around it.
            return not is_same and other.start <= self.start and self.end <= other.end
        fits = not self.types or set(other.types) <= set(self.types)
        return self.outcome is Outcome.UNDECIDED and is_same and fits and bool(other.types)

    def takes_in(self, other: "Mention") -> bool:
        return self.start <= other.start and other.end <= self.end and other.length < self.length

    def overlaps(self, other: "Mention") -> bool:
        return self.start < other.end and other.start < self.end


class Settled(NamedTuple):
    """A sentence, a letter for each token's part of speech, and its mentions in order."""

    sentence: Sentence
    pos: str
    mentions: list[Mention]

    def labelled(self, language: str, exhaustive: bool | None) -> Sentence:
        spans: list[Span] = []
        suspect: list[Span] = []
        doubts = []
        for m in self.mentions:
            if m.outcome is Outcome.UNDECIDED:
                chance = m.score if m.score < 1 else None
                doubts.append(Undecided(m.start, m.end, m.why, m.types, chance))
            elif m.outcome is not Outcome.REJECTED:
                kept = spans if m.outcome is Outcome.LABELLED else suspect
                kept.append(Span(m.start, m.end, m.types[0], m.qid, m.source, m.score))
        return replace(
            self.sentence,
            spans=tuple(spans),
            undecided=tuple(doubts),
            suspect=tuple(suspect),
            language=language,
            exhaustive=exhaustive,
        )
