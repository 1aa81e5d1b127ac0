"""Where names end: "Hammer to Fall" is one name, and "Queen and Muse" are two."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from corpora.runtime import Census, batched
from kbmatch.candidates.names import MAX_NAME_TOKENS
from kbmatch.guess.models import Models, Prompt
from kbmatch.guess.phrases import Candidate, Form, stretch
from kbmatch.mentions import Mention, Reason, Settled, Step
from kbmatch.text.frequency import zipf
from kbmatch.text.language import PARTICLES, Language
from kbmatch.text.tagging import NameSpotter
from kbmatch.text.usage import opens

LinkKey = tuple[str, str, str]

SURE = 4.0
"""The log odds of a border that nothing puts in doubt."""
_MOST_SMALL_WORDS = 2
_MARKS = frozenset(("'s", "'", "’s", "'t", ":", "/", "+"))
_NUMBER = re.compile(r"\d{4}|\d+[a-z]{2}")
_UNKNOWN = (Reason.UNKNOWN, Reason.FRAGMENT, Reason.NOT_ASKED)
_ORDINARY_ZIPF = 4.0
_WORDS_BEFORE, _WORDS_AFTER = 7, 5
_LEAST_LOG_PROBABILITY = -12.0


class Piece(NamedTuple):
    """Capitalised words. A piece that is no name `alone`, such as "The", may be part of one."""

    start: int
    end: int
    mention: Mention | None = None
    alone: bool = True


class Link(NamedTuple):
    """Two pieces with at most a few small words between them."""

    settled: Settled
    left: Piece
    right: Piece

    @property
    def key(self) -> LinkKey:
        edges = pairwise((self.left.start, self.left.end, self.right.start, self.right.end))
        first, between, last = (" ".join(self.settled.sentence.tokens[a:b]) for a, b in edges)
        return first, between, last

    @property
    def prompt(self) -> Prompt:
        """Quote both pieces. A model that closes the quote after the first sees two names."""
        sentence, left, right = self.settled.sentence, self.left, self.right
        before = stretch(sentence, left.start - _WORDS_BEFORE, left.start)
        rest = stretch(sentence, left.end, right.end)
        after = stretch(sentence, right.end, right.end + _WORDS_AFTER)
        return f'{before} "{stretch(sentence, left.start, left.end)}', f' {rest}" {after}'


class Joiner:
    def __init__(self, language: Language, people: Iterable[str]) -> None:
        self._people = set(people)
        self._language = language
        self._small = language.connectors | language.in_titles | PARTICLES | _MARKS
        self._odds: Mapping[LinkKey, float] = {}

    def study(
        self, corpus: Iterable[Settled], models: Models, spotter: NameSpotter, most: int
    ) -> int:
        """Ask about the commonest links, and give how many that was."""
        census = Census[LinkKey, Link]()
        for settled in corpus:
            for pair in pairwise(self._pieces(settled)):
                if self._may_join(link := Link(settled, *pair)):
                    census.add(link.key, link)
        links = list(census.commonest(most).values())
        closers = [i for i, word in enumerate(models.words) if word.lstrip(".,").startswith('"')]
        # Some tokenizers set every mark apart, so that opening and closing quotes are one.
        closers = closers or [i for i, word in enumerate(models.words) if word == ' "']
        states = models.fill([link.prompt for link in links])
        closing = [
            np.logaddexp.reduce(row[closers], initial=_LEAST_LOG_PROBABILITY)
            for batch in batched(states, 256)
            for row in models.log_probabilities(np.array(batch))
        ]
        spotted = spotter.spot([link.settled.sentence.tokens for link in links])
        self._odds = {
            link.key: self._log_odds(link, float(closes), names)
            for link, closes, names in zip(links, closing, spotted, strict=True)
        }
        return len(links)

    def names(self, settled: Settled) -> Iterator[Candidate]:
        pieces = self._pieces(settled)
        links = [Link(settled, *pair) for pair in pairwise(pieces)]
        odds = [*map(self._known_odds, links), -SURE]
        first = 0
        for last, piece in enumerate(pieces):
            is_long = piece.end - pieces[first].start > 2 * MAX_NAME_TOKENS
            if odds[last] <= 0 or is_long:
                fit = min(SURE, -odds[first - 1], -odds[last], *odds[first:last])
                if last > first or piece.alone:
                    yield Candidate(pieces[first].start, piece.end, Form.NAME, fit)
                first = last + 1

    def _known_odds(self, link: Link) -> float:
        """A link that was not asked about stays as the labeller left it."""
        if not self._may_join(link):
            return -SURE
        was_one = link.left.mention is not None and link.left.mention is link.right.mention
        return self._odds.get(link.key, 1.0 if was_one else -1.0)

    def _log_odds(self, link: Link, closes: float, spotted: list[tuple[int, int]]) -> float:
        """The weights are a logistic regression's, fitted on the dev sets and rounded."""
        left, right, tokens = link.left, link.right, link.settled.sentence.tokens
        between = tokens[left.end : right.start]
        reasons = [piece.mention.reason for piece in (left, right) if piece.mention]
        is_list = any(word in self._language.conjunctions for word in between[:1])
        return (
            -2.0
            - 0.35 * closes
            + 1.5 * any(start < left.end and right.start < end for start, end in spotted)
            + 0.9 * (not left.alone and not tokens[left.start][0].isdigit())
            + 0.85 * (not between)
            + 0.8 * (zipf(tokens[left.end - 1].lower(), self._language.code) > _ORDINARY_ZIPF)
            - 0.65 * (left.end - left.start > 1)
            - 0.85 * (right.end - right.start > 1)
            - 1.2 * is_list
            - 2.0 * (is_list and reasons == [Reason.KNOWN] * 2)
            + 0.7 * any(word in self._language.binders for word in between[:1])
            - 1.2 * bool(left.mention and self._people.intersection(left.mention.types))
            - 0.6 * bool(left.mention and left.mention.reason is Reason.KNOWN)
            - 2.5 * (Reason.IS_TITLE in reasons)
            - 2.0 * (not between and tokens[right.start].lower() in self._language.articles)
        )

    def _may_join(self, link: Link) -> bool:
        left, right = link.left, link.right
        mentions = [piece.mention for piece in (left, right) if piece.mention]
        if any(mention.step is Step.USER and mention.types for mention in mentions):
            return False
        between = link.settled.sentence.tokens[left.end : right.start]
        return len(between) <= _MOST_SMALL_WORDS and self._small.issuperset(between)

    def _pieces(self, settled: Settled) -> list[Piece]:
        tokens, pieces, covered = settled.sentence.tokens, [], set[int]()
        for mention in settled.mentions:
            covered.update(range(mention.start, mention.end))
            if not is_name(tokens[mention.start : mention.end]):
                continue
            start = mention.start
            for index in range(start + 1, mention.end - 1) if mention.reason in _UNKNOWN else ():
                if tokens[index] in self._language.joiners and start < index:
                    pieces.append(Piece(start, index, mention))
                    start = index + 1
            pieces.append(Piece(start, mention.end, mention))
        loose = (i for i in range(1, len(tokens)) if i not in covered and self._is_loose(tokens, i))
        pieces += [Piece(index, index + 1, alone=False) for index in loose]
        return sorted(pieces, key=lambda piece: piece.start)

    def _is_loose(self, tokens: tuple[str, ...], index: int) -> bool:
        token = tokens[index]
        if _NUMBER.fullmatch(token):
            return any(word[:1].isupper() for word in tokens[index + 1 : index + 2])
        is_capital = token[:1].isupper() and not opens(tokens, index)
        return is_capital and token.lower() not in self._language.calendar


def is_name(tokens: tuple[str, ...]) -> bool:
    """A script without capitals has only the labeller's word for it."""
    text = "".join(tokens)
    return not text.islower() and any(map(str.isalpha, text))
