"""Where names may end: "Hammer to Fall" is one name, and "Queen and Muse" are two."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from corpora import Sentence
from corpora.runtime import Census, batched
from kbmatch.candidates.names import MAX_NAME_TOKENS, Extent
from kbmatch.candidates.phrases import is_name
from kbmatch.evidence.guesser.models import Models, Prompt
from kbmatch.evidence.recogniser import recognised
from kbmatch.evidence.source import Evidence, Parsed
from kbmatch.text.frequency import is_frequent
from kbmatch.text.language import PARTICLES, Language
from kbmatch.text.usage import opens

_MOST_SMALL_WORDS = 2
_MARKS = frozenset(("'s", "'", "’s", "'t", ":", "/", "+"))
_NUMBER = re.compile(r"\d{4}|\d+[a-z]{2}")
_WORDS_BEFORE, _WORDS_AFTER = 7, 5
_LEAST_LOG_PROBABILITY = -12.0
# A run of pieces is a candidate if all its links are at least this open.
_OPENNESS_LEVELS = (0.15, 0.35, 0.6)


class _Piece(NamedTuple):
    """Capitalised words. A piece that is in no `name`, such as "The", may be part of one."""

    start: int
    end: int
    name: Evidence | None = None

    @property
    def is_typed(self) -> bool:
        return bool(self.name and self.name.types)


class _Link(NamedTuple):
    """Two pieces with at most a few small words between them."""

    sentence: Sentence
    left: _Piece
    right: _Piece

    @property
    def key(self) -> tuple[str, ...]:
        edges = pairwise((self.left.start, self.left.end, self.right.start, self.right.end))
        return tuple(" ".join(self.sentence.tokens[a:b]) for a, b in edges)

    @property
    def prompt(self) -> Prompt:
        """Quote both pieces. A model that closes the quote after the first sees two names."""
        words, left, right = self.sentence.words, self.left, self.right
        before = f'{words(left.start - _WORDS_BEFORE, left.start)} "{words(left.start, left.end)}'
        return (
            before,
            f' {words(left.end, right.end)}" {words(right.end, right.end + _WORDS_AFTER)}',
        )


class Borders:
    def __init__(self, language: Language) -> None:
        self._language = language
        self._small = language.connectors | language.in_titles | PARTICLES | _MARKS
        self._openness: dict[tuple[str, ...], float] = {}

    def study(self, corpus: Iterable[Parsed], models: Models, most: int) -> int:
        """Ask about the commonest links, and give how many that was."""
        census = Census[tuple[str, ...], _Link]()
        for parsed in corpus:
            for link in self._links(parsed, self._pieces(parsed)):
                census.add(link.key, link)
        links = census.commonest(most)
        closers = [i for i, word in enumerate(models.words) if word.lstrip(".,").startswith('"')]
        # Some tokenizers set every mark apart, so that opening and closing quotes are one.
        closers = closers or [i for i, word in enumerate(models.words) if word == ' "']
        closing = (
            float(np.logaddexp.reduce(row[closers], initial=_LEAST_LOG_PROBABILITY))
            for batch in batched(models.fill([link.prompt for link in links.values()]), 256)
            for row in models.log_probabilities(np.array(batch))
        )
        openness = (value / _LEAST_LOG_PROBABILITY for value in closing)
        self._openness = dict(zip(links, openness, strict=True))
        return len(links)

    def names(self, parsed: Parsed) -> Iterator[tuple[Extent, dict[str, float]]]:
        """Give each way to join the pieces, with features of the links inside and beside it."""
        pieces = self._pieces(parsed)
        asked = {
            (link.left.end, link.right.start): link
            for link in self._links(parsed, pieces)
            if link.key in self._openness
        }
        links = {at: self._openness[link.key] for at, link in asked.items()}
        tokens, outside = parsed.sentence.tokens, self._language.articles | self._language.titles
        extents = {n.extent for n in parsed.names if is_name(tokens[n.start : n.end])}
        extents |= {name[:2] for name in recognised(parsed, outside | self._language.salutations)}
        for level in (*_OPENNESS_LEVELS, 2):
            first = 0
            for last, (piece, following) in enumerate(pairwise([*pieces, _Piece(0, 0)])):
                is_long = piece.end - pieces[first].start > 2 * MAX_NAME_TOKENS
                if is_long or links.get((piece.end, following.start), 0) < level:
                    if last > first or piece.name:
                        extents.add((pieces[first].start, piece.end))
                    first = last + 1
        described = {at: self._described(parsed, link) for at, link in asked.items()}
        for start, end in sorted(extents):
            features = defaultdict[str, float](float)
            for (left, right), values in described.items():
                is_inside = start < left and right < end
                if is_inside or left <= start <= right or left <= end <= right:
                    for name, value in values.items():
                        features[f"a link {'inside' if is_inside else 'beside'} {name}"] += value
            yield (start, end), dict(features)

    def _described(self, parsed: Parsed, link: _Link) -> dict[str, float]:
        language, (sentence, left, right) = self._language, link
        between = sentence.tokens[left.end : right.start]
        last, first = sentence.tokens[left.end - 1].lower(), sentence.tokens[right.start].lower()
        is_list = not language.conjunctions.isdisjoint(between[:1])
        spotted = (
            start < left.end and right.start < end for start, end, _ in parsed.analysis.names
        )
        return {
            "is there": 1,
            "leaves the quote open": 3 * self._openness[link.key],
            "is in one of spaCy's names": any(spotted),
            "is in one name of the rules": left.name is not None and left.name is right.name,
            "has no word": not between,
            "is a conjunction": is_list,
            "is a conjunction of typed names": is_list and left.is_typed and right.is_typed,
            "is a binding word": not language.binders.isdisjoint(between[:1]),
            "follows a small word": not left.name and not last[0].isdigit(),
            "follows a number": not left.name and last[0].isdigit(),
            "follows a frequent word": is_frequent(last, language.code),
            "follows a typed name": left.is_typed,
            "follows several words": left.end - left.start > 1,
            "leads to several words": right.end - right.start > 1,
            "leads to an article": not between and first in language.articles,
            "touches a title": not language.titles.isdisjoint((last, first)),
        }

    def _links(self, parsed: Parsed, pieces: list[_Piece]) -> Iterator[_Link]:
        for left, right in pairwise(pieces):
            between = parsed.sentence.tokens[left.end : right.start]
            if len(between) <= _MOST_SMALL_WORDS and self._small.issuperset(between):
                yield _Link(parsed.sentence, left, right)

    def _pieces(self, parsed: Parsed) -> list[_Piece]:
        tokens, pieces, covered = parsed.sentence.tokens, [], set[int]()
        for name in parsed.names:
            covered.update(range(start := name.start, name.end))
            if not is_name(tokens[start : name.end]):
                continue
            for index in () if name.scores else range(start + 1, name.end - 1):
                if tokens[index] in self._language.joiners and start < index:
                    pieces.append(_Piece(start, index, name))
                    start = index + 1
            pieces.append(_Piece(start, name.end, name))
        loose = (i for i in range(1, len(tokens)) if i not in covered and self._is_loose(tokens, i))
        pieces += [_Piece(index, index + 1) for index in loose]
        return sorted(pieces, key=lambda piece: piece.start)

    def _is_loose(self, tokens: tuple[str, ...], index: int) -> bool:
        token = tokens[index]
        if _NUMBER.fullmatch(token):
            return any(word[:1].isupper() for word in tokens[index + 1 : index + 2])
        is_capital = token[:1].isupper() and not opens(tokens, index)
        return is_capital and token.lower() not in self._language.calendar
