"""A candidate in its sentence, and a phrase over all its mentions."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from corpora import Sentence
from gazetteers.store import name_key


class Form(Enum):
    NAME = auto()
    """It has capitals."""
    TERM = auto()
    """A noun phrase in lower case."""
    WORDS = auto()
    """Any few words, such as "within a mile"."""


PhraseKey = tuple[Form, str]


def phrase_key(text: str, form: Form) -> PhraseKey:
    return form, text if text.isupper() else name_key(text)  # "WHO" is not "Who".


class Candidate(NamedTuple):
    """`fit` is the log odds, from its place in the sentence, that its borders are right."""

    start: int
    end: int
    form: Form
    fit: float

    def key(self, sentence: Sentence) -> PhraseKey:
        return phrase_key(" ".join(sentence.tokens[self.start : self.end]), self.form)


@dataclass(slots=True)
class Phrase:
    """A candidate, over all its mentions. `votes` has the sources' mean log odds for each type."""

    text: str
    form: Form
    context: str
    mentions: int = 0
    fit: float = -math.inf
    votes: dict[str | None, float] = field(default_factory=dict)
    is_listed: bool = False
    neighbours: set[PhraseKey] = field(default_factory=set)
    """Some that are likely to share its type, as those next to it in a list are."""

    @property
    def is_known(self) -> bool:
        return None not in self.votes and bool(self.votes)

    def add_mention(self, fit: float, votes: Mapping[str | None, float]) -> None:
        self.mentions += 1
        self.fit = max(self.fit, fit)
        for name in self.votes.keys() | votes.keys():
            mean = self.votes.get(name, 0.0)
            self.votes[name] = mean + (votes.get(name, 0.0) - mean) / self.mentions


def stretch(sentence: Sentence, start: int, end: int) -> str:
    """Give the text of some tokens, as far as the sentence has them."""
    start, end = max(start, 0), min(end, len(sentence.tokens))
    if start >= end:
        return ""
    stop = sentence.starts[end - 1] + len(sentence.tokens[end - 1])
    return " ".join(sentence.text[sentence.starts[start] : stop].split())
