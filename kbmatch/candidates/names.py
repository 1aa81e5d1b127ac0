"""Which words look like names, the runs that they form, and the spans worth looking up."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import compress, count

from corpora import Sentence
from corpora.text import closed_up, is_unspaced
from gazetteers.store import tidy
from kbmatch.text.frequency import is_frequent, zipf
from kbmatch.text.language import PARTICLES, Language
from kbmatch.text.tagging import NOUN, PROPER, UNTAGGED, Analysis
from kbmatch.text.usage import Usage, opens

Extent = tuple[int, int]

MAX_NAME_TOKENS = 10
_MAX_LINKS = 2
_NUMBERS_APART = 4
_ORDINARY_ZIPF = 4.3
_MAX_SHOUTED_TOKENS = 4
_ENDINGS = frozenset(("!", "'s", "'"))


class Look(IntEnum):
    PLAIN = 0
    PART = 1
    """May be part of a known name, but is none by itself: "The", "May", "11"."""
    POSSIBLE = 2
    """Capitalised where any word would be: a name only if a source knows it."""
    NAME = 3


@dataclass(frozen=True, slots=True)
class Line:
    """A sentence with, for each token, its part of speech, plain lower-case form and look."""

    sentence: Sentence
    pos: str
    words: list[str]
    looks: list[Look]
    analysis: Analysis

    def is_name(self, index: int) -> bool:
        return self.looks[index] is Look.NAME

    def name(self, start: int, end: int) -> str:
        sentence = self.sentence
        if end - start == 1 and (token := sentence.tokens[start]).isalpha() and token.isascii():
            return token
        stop = sentence.starts[end - 1] + len(sentence.tokens[end - 1])
        return closed_up(tidy(sentence.text[sentence.starts[start] : stop]))

    def uninflected(self, start: int, end: int) -> str | None:
        """Give a name with its words' lemmas, if any differs."""
        lemmas = {index: lemma for index, lemma in self.analysis.lemmas if start <= index < end}
        words = (lemmas.get(index, self.sentence.tokens[index]) for index in range(start, end))
        return tidy(" ".join(words)) if lemmas else None


class Finder:
    def __init__(self, language: Language, usage: Usage) -> None:
        self.language = language
        self._usage = usage
        self._links = language.connectors | PARTICLES | _ENDINGS
        self._joiners = language.joiners | PARTICLES

    def read(self, sentence: Sentence, analysis: Analysis) -> Line:
        tokens, pos = sentence.tokens, analysis.pos
        forms = tokens if sentence.text.isascii() else [tidy(token) for token in tokens]
        words = [form.lower().removesuffix(".") or form for form in forms]
        uncased = sentence.text.islower()
        looks = [
            (Look.POSSIBLE if uncased and pos[index] == PROPER else Look.PLAIN)
            if token.islower()
            else self._look(sentence, index, words[index], pos[index])
            for index, token in enumerate(tokens)
        ]
        return Line(sentence, pos, words, looks, analysis)

    def is_common(self, word: str) -> bool:
        """Say whether the corpus shows this to be an ordinary word, at least at times."""
        lower, capital = self._usage.counts(word)
        return lower * 4 > capital or word in self.language.function_words

    def is_usually_lower(self, word: str) -> bool:
        lower, capital = self._usage.counts(word)
        return lower > capital

    def is_frequent(self, word: str) -> bool:
        return zipf(word, self.language.code) > _ORDINARY_ZIPF

    def is_ever_lower(self, word: str) -> bool:
        return self._usage.counts(word)[0] > 0

    def is_often_capitalised(self, word: str) -> bool:
        lower, capital = self._usage.counts(word)
        return capital * 4 > lower and word not in self.language.function_words

    def spans(self, line: Line) -> Iterator[Extent]:
        """Give every short span of name-like words, with a few small words between them."""
        looks, words = line.looks, line.words
        yield from (name[:2] for name in line.analysis.names)
        for start in compress(count(), looks):
            is_named, capitals, links = False, 0, 0
            for index in range(start, min(len(looks), start + MAX_NAME_TOKENS)):
                if look := looks[index]:
                    is_named, links = is_named or look > Look.PART, 0
                    capitals += not words[index][0].isdigit()
                elif words[index] not in self._links or (links := links + 1) > _MAX_LINKS:
                    break
                ends = look or (links == 1 and words[index] in _ENDINGS)
                if (
                    ends
                    and (is_named or capitals > 1)
                    and self._may_be_name(line, start, index + 1)
                ):
                    yield start, index + 1

    def _may_be_name(self, line: Line, start: int, end: int) -> bool:
        """Rule out what headlines, dates and tables bring, which is most of the spans."""
        words, language = line.words, self.language
        if end - start == 1:
            return True
        if words[end - 1] in language.calendar and words[end - 2] in language.connectors:
            return False
        if "".join(line.sentence.tokens[start:end]).isupper():
            has_small_edge = not language.connectors.isdisjoint((words[start], words[end - 1]))
            if has_small_edge or end - start > _MAX_SHOUTED_TOKENS:
                return False
        numbers = [
            i for i in range(start, end) if words[i][:1].isdigit() and not words[i].islower()
        ]
        if not numbers:
            return True
        nearby = words[max(0, numbers[0] - _NUMBERS_APART) : numbers[0] + _NUMBERS_APART + 1]
        return len(numbers) == sum(word[:1].isdigit() for word in nearby) == 1

    def runs(self, line: Line) -> list[Extent]:
        """Give the longest stretches of names, also across "of", "&", "de" and hyphens."""
        runs: list[Extent] = []
        for index in compress(count(), line.looks):
            if line.looks[index] is Look.NAME:
                if runs and self._joins(line, runs[-1][1], index):
                    runs[-1] = runs[-1][0], index + 1
                else:
                    runs.append((index, index + 1))
        return runs

    def _joins(self, line: Line, end: int, start: int) -> bool:
        _, hyphen, suffix = line.sentence.tokens[end - 1].rpartition("-")
        if hyphen and suffix.islower() and self.is_common(suffix):  # "Oslo-based Acme"
            return False
        between = line.words[end:start]
        return len(between) <= _MAX_LINKS and self._joiners.issuperset(between)

    def _look(self, sentence: Sentence, index: int, word: str, pos: str) -> Look:
        token = sentence.tokens[index]
        if token.lower() == token:
            if token.isdigit():
                return Look.PART
            return self._look_in_caseless_script(word, pos) if token[:1].isalpha() else Look.PLAIN
        if word[0] in "@#" or "://" in word:
            return Look.PLAIN
        if word in self.language.calendar or word[0].isdigit():
            return Look.PART
        if self.language.capitalises_nouns and token.istitle() and pos != PROPER:
            is_open = pos == UNTAGGED and word not in self.language.function_words
            return (
                Look.POSSIBLE
                if is_open or (pos == NOUN and not self.is_frequent(word))
                else Look.PART
            )
        shouted = token.isupper() and any(
            near.isupper() and len(near) > 3 and "." not in near
            for near in sentence.tokens[max(0, index - 1) : index + 2]
        )
        if shouted or (token.istitle() and opens(sentence.tokens, index)):
            return self._look_without_case(sentence, index, word, pos)
        if word in self.language.function_words:
            is_acronym_or_initial = token.isupper() and len(token) > 1
            is_name = pos == PROPER and word not in self.language.articles and len(word) > 1
            return Look.NAME if is_acronym_or_initial or is_name else Look.PART
        return Look.NAME

    def _look_in_caseless_script(self, word: str, pos: str) -> Look:
        """Only the tagger or a source can say that this is a name."""
        if pos == PROPER:
            return Look.NAME
        is_small = word in self.language.function_words and not is_unspaced(word)
        return Look.PART if is_small or pos not in (NOUN, UNTAGGED) else Look.POSSIBLE

    def _look_without_case(self, sentence: Sentence, index: int, word: str, pos: str) -> Look:
        """Judge a word that opens a sentence or stands in a headline."""
        tokens = sentence.tokens
        before_name = pos == PROPER and index + 1 < len(tokens) and tokens[index + 1].istitle()
        if len(word) == 1 and tokens[index].endswith("."):
            return Look.NAME
        if word in self.language.function_words:
            return Look.PART
        lower, capital = self._usage.counts(word)
        if lower > capital:
            return Look.NAME if before_name else Look.PART
        is_acronym = tokens[index].isupper() and not is_frequent(word, self.language.code)
        if capital or is_acronym or pos in (PROPER, UNTAGGED):
            return Look.NAME
        return Look.POSSIBLE
