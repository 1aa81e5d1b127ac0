"""What a source of evidence is. Sources do not know each other, and none decides a label."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from msgspec import Struct

from corpora import OUTSIDE, Sentence
from gazetteers import TypeSet
from kbmatch.maths import Floats
from kbmatch.text.language import Language
from kbmatch.text.tagging import Analysis

HELD_OUT = "held out"
"""The reason of a teacher's evidence from which nothing may be learnt."""


class Trust(IntEnum):
    """The label model weighs distant evidence and a teacher's. The rest binds the decoder."""

    DISTANT = 0
    TEACHER = 1
    USER = 2
    GOLD = 3


class Form(IntEnum):
    """How a span was found. The label model has a set of weights for each form."""

    LOOKED_UP = 0
    PHRASE = 1
    """Any few words, such as "within a mile"."""
    TERM = 2
    """A noun phrase in lower case."""
    NAME = 3
    VALUE = 4


LOWER_CASE_FORMS = (Form.PHRASE, Form.TERM)
GUESSED_FORMS = (*LOWER_CASE_FORMS, Form.NAME)


class Evidence(Struct, frozen=True):
    """What a source says of some tokens.

    Args:
        start: The first token.
        end: The token after the last.
        source: What labels show as their source.
        scores: From 0 to 1, for types and for "O", which means no entity. With none, the span may
            be anything.
        reason: Why. The label model has a weight for each reason, or else for each source.
        trust: Whether it is weighed or binds the decoder.
        qid: Its Wikidata item, or a term list's own id.
        clue: The word on which a rule acted.
        form: How the span was found.
        features: Further measurements, each a number or one for each type.
        vector: Spans with like vectors tend to have like labels.
    """

    start: int
    end: int
    source: str
    scores: Mapping[str, float] = {}
    reason: str = ""
    trust: Trust = Trust.DISTANT
    qid: str | None = None
    clue: str | None = None
    form: Form = Form.LOOKED_UP
    features: Mapping[str, float | Floats] = {}
    vector: Floats | None = None

    @property
    def extent(self) -> tuple[int, int]:
        return self.start, self.end

    @property
    def types(self) -> tuple[str, ...]:
        return tuple(name for name, score in self.scores.items() if score and name != OUTSIDE)

    @property
    def label(self) -> str | None:
        """The type, where the evidence allows no other reading."""
        return next(iter(self.scores)) if len(self.scores) == len(self.types) == 1 else None


def shared_by(types: Sequence[str], score: float = 1.0) -> dict[str, float]:
    return {name: score / len(types) for name in types}


class Parsed(NamedTuple):
    """A sentence, what spaCy made of it, and its names as the gazetteers and rules read them."""

    sentence: Sentence
    analysis: Analysis
    names: list[Evidence]


@dataclass(frozen=True)
class SourceContext:
    """`listed` are the types that term lists or gold sentences bring.

    A source adds to `missing` whatever it was asked to use, and could not.
    """

    types: TypeSet
    listed: frozenset[str]
    language: Language
    missing: set[str] = field(default_factory=set)


class EvidenceSource:
    """Subclass this and write `find`. `types` are added to the type set.

    `identity` must change when the evidence would. Without one, `run` labels anew each time.
    """

    types: Sequence[str] = ()
    identity: str = ""

    def find(self, sentence: Sentence) -> Iterable[Evidence]:
        """Give the evidence about a sentence.

        Args:
            sentence: Its text and tokens.
        """
        raise NotImplementedError

    def find_in(self, parsed: Parsed) -> Iterable[Evidence]:
        """Override this in place of `find` to see parts of speech and names as well."""
        return self.find(parsed.sentence)

    def study(self, corpus: Iterable[Parsed]) -> None:
        """See the corpus before any `find`. It can be iterated several times."""
