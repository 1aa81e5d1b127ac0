"""Marking the doubtful words of plain BIO labels, as the labeller would have."""

from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from corpora import Sentence, Span, Undecided
from corpora.parallel import Processes
from kbmatch.candidates import Extent, Finder, Line, Look
from kbmatch.language import language_of
from kbmatch.spool import Spool
from kbmatch.tagging import ADJECTIVE, NOUN, PROPER, UNTAGGED
from kbmatch.workers import TaggingPass

UNLABELLED_NAME = "looks like a name"
BROKEN_NAME = "a name labelled in part, or in pieces"
UNLABELLED_NOUN = "may be an unlisted term"

# A type is one of proper names when this share of its spans holds a name-like word.
_PROPER_SHARE = 0.5


def mark_doubts(sentences: Iterable[Sentence], language: str, model: str | None) -> Iterator[Sentence]:
    """Add undecided spans, by POS where a spaCy `model` is given and else by shape.

    Sentences from a labeller that recorded its own doubts about names keep those.
    """
    with Spool() as spool:
        spool.fill(sentences, TaggingPass(language, model, with_phrases=False), Processes(1))
        finder = Finder(language_of(language), spool.usage)

        def lines() -> Iterator[Line]:
            return (line for c in spool for line in map(finder.read, c.sentences, c.pos))

        marker = _Marker(finder, lines())
        yield from map(marker.mark, lines())


class _Marker:
    def __init__(self, finder: Finder, lines: Iterable[Line]) -> None:
        self._finder = finder
        spans, proper = Counter[str](), Counter[str]()
        self._has_doubts = False
        for line in lines:
            self._has_doubts |= bool(line.sentence.undecided)
            for span in line.sentence.spans:
                spans[span.label] += 1
                proper[span.label] += _holds_name(line, span)
        self._proper_types = {t for t in spans if proper[t] >= _PROPER_SHARE * spans[t]}
        self._mostly_proper = proper.total() >= _PROPER_SHARE * spans.total()

    def mark(self, line: Line) -> Sentence:
        sentence = line.sentence
        if not self._mostly_proper:
            return replace(sentence, undecided=(*sentence.undecided, *self._nouns(line)))
        if self._has_doubts:
            return sentence
        spans = [span for span in sentence.spans if not self._is_plain_word(line, span)]
        doubts = []
        for start, end in self._names(line):
            touching = [span for span in spans if span.start < end and start < span.end]
            if not touching:
                doubts.append(Undecided(start, end, UNLABELLED_NAME))
            elif len(touching) > 1 or touching[0].start > start or touching[0].end < end:
                spans = [span for span in spans if span not in touching]
                first, last = min(start, touching[0].start), max(end, touching[-1].end)
                doubts.append(Undecided(first, last, BROKEN_NAME))
        return replace(sentence, spans=tuple(spans), undecided=tuple(doubts))

    def _is_plain_word(self, line: Line, span: Span) -> bool:
        """A month or a pronoun labelled as a name is a slip of the matcher."""
        language = self._finder.language
        ordinary = language.function_words | language.calendar | language.titles
        return span.label in self._proper_types and all(
            line.words[i] in ordinary and (line.looks[i] is not Look.NAME or line.words[i] in language.titles)
            or line.looks[i] is Look.PART
            for i in range(span.start, span.end)
        )

    def _names(self, line: Line) -> Iterator[Extent]:
        """Cut runs where two names commonly meet: at a title, at "of", after an adjective."""
        for start, end in self._finder.runs(line):
            first = start
            for index in range(start, end + 1):
                if index == end or self._parts_names(line, first, index, end):
                    if first < index and (index - first > 1 or len(line.words[first]) > 1):
                        yield first, index
                    first = index + 1
                elif index == first and line.pos[index] == ADJECTIVE and index + 1 < end:
                    if not self._finder.is_common(line.words[index + 1]) and not self._finder.is_common(line.words[index]):
                        yield first, index + 1
                        first = index + 1

    def _parts_names(self, line: Line, first: int, index: int, end: int) -> bool:
        language, word = self._finder.language, line.words[index]
        if word in language.titles or word in language.title_modifiers:
            return not any(s.start < index < s.end for s in line.sentence.spans)
        if word in language.joiners:
            return index == first or not self._finder.is_common(line.words[index - 1])
        ahead = line.words[index + 1] if index + 1 < end else ""
        return word == "-" or (ahead in language.titles and self._finder.is_common(word))

    def _nouns(self, line: Line) -> Iterator[Undecided]:
        sentence = line.sentence
        covered = {i for s in (*sentence.spans, *sentence.undecided) for i in range(s.start, s.end)}
        for index, pos in enumerate(line.pos):
            word = line.words[index]
            is_content = word.isalpha() and word not in self._finder.language.function_words
            if pos in (NOUN, PROPER, ADJECTIVE, UNTAGGED) and is_content and index not in covered:
                yield Undecided(index, index + 1, UNLABELLED_NOUN)


def _holds_name(line: Line, span: Span) -> bool:
    return any(not token.islower() and token.lower() != token for token in line.sentence.tokens[span.start : span.end])
