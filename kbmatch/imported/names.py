"""Marking the doubtful words of plain BIO labels, as the labeller would have."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from msgspec.structs import replace

from corpora import Sentence, Span, Undecided
from corpora.runtime import Processes, log
from kbmatch.candidates.names import Extent, Finder, Line, Look
from kbmatch.imported.terms import UnlistedTerms
from kbmatch.text.language import language_of
from kbmatch.text.spacy_model import model_at_hand
from kbmatch.text.spool import Spool, TaggingPass
from kbmatch.text.tagging import ADJECTIVE, PROPER

UNLABELLED_NAME = "looks like a name"
BROKEN_NAME = "a name labelled in part, or in pieces"
SLIP = "labelled, but looks like no name"
_IN_FULL_LIST = "in a full list of candidates"  # Label files of earlier releases have this.

# A type is one of proper names when this share of its spans may be such.
_PROPER_SHARE = 0.5
_SLIP_SHARE = 0.5
_SAMPLE_SENTENCES = 5_000


def mark_undecided(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Add undecided spans. Names whose labeller recorded its own doubts are left as they are."""
    rest = iter(sentences)
    head = list(islice(rest, _SAMPLE_SENTENCES))
    spans = Counter(span.label for s in head for span in s.spans)
    proper = Counter(p.label for s in head for p in s.spans if _may_be_proper(s.text_of(p)))
    of_names = proper.total() >= _PROPER_SHARE * spans.total()
    has_phrases = any(
        span.reason == _IN_FULL_LIST or (span.scores and s.text_of(span).islower())
        for s in head
        for span in s.undecided
    )
    if has_phrases or (of_names and any(s.undecided or s.exhaustive is not None for s in head)):
        yield from chain(head, rest)
        return
    language = next((s.language for s in head if s.language), "en")
    with Spool() as spool:
        # Training fetches no spaCy model: a GPU host may have neither spaCy nor a network.
        tagging = TaggingPass(language=language, model=model_at_hand(language))
        spool.fill(chain(head, rest), tagging, Processes(1))
        finder = Finder(language_of(language), spool.usage)
        lines = (
            line for chunk in spool for line in map(finder.read, chunk.sentences, chunk.analyses)
        )
        if not of_names:
            yield from map(UnlistedTerms(head, finder.language).mark, lines)
            return
        sample = list(islice(lines, _SAMPLE_SENTENCES))
        marker = _Marker(
            finder, sample, {t for t in spans if proper[t] >= _PROPER_SHARE * spans[t]}
        )
        yield from map(marker.doubt_names, chain(sample, lines))
        marker.report()


def _may_be_proper(text: str) -> bool:
    """Only lower case speaks against it, and many scripts have none."""
    return any(letter.isalpha() and not letter.islower() for letter in text)


def _overlap(one: Span | Undecided, other: Undecided) -> bool:
    return one.start < other.end and other.start < one.end


class _Marker:
    def __init__(self, finder: Finder, sample: list[Line], proper_types: set[str]) -> None:
        self._finder = finder
        self._language = finder.language
        labelled = [(line, span) for line in sample for span in line.sentence.spans]
        spans = Counter(span.label for _, span in labelled)
        odd = Counter(span.label for line, span in labelled if self._is_no_name(line, span))
        # Where such words are the rule, as among dates, they are what the type is for.
        self._types_with_slips = {t for t in proper_types if odd[t] < _SLIP_SHARE * spans[t]}
        self._types = tuple(sorted(spans))
        self._slips = Counter[str]()
        self._broken = 0

    def report(self) -> None:
        if self._slips:
            examples = ", ".join(name for name, _ in self._slips.most_common(5))
            log.warning(
                "Doubting %s labels that look like a matcher's slips, such as %s.",
                *(f"{self._slips.total():,}", examples),
            )
        if self._broken:
            log.warning("Doubting %s labels that cover only part of a name.", f"{self._broken:,}")

    def doubt_names(self, line: Line) -> Sentence:
        """A doubted label keeps its type among those that its words may have."""
        spans, slips = [], []
        for span in line.sentence.spans:
            if span.label in self._types_with_slips and self._is_no_name(line, span):
                self._slips[f"{line.name(span.start, span.end)}/{span.label}"] += 1
                slips.append(Undecided(span.start, span.end, SLIP, ("O", span.label)))
            else:
                spans.append(span)
        doubts = list(line.sentence.undecided)
        for start, end in () if doubts else self._names(line):
            touching = [span for span in spans if span.start < end and start < span.end]
            if not touching:
                is_free = not doubts or doubts[-1].end <= start
                if is_free and self._is_likely_name(line, start, end):
                    doubts.append(Undecided(start, end, UNLABELLED_NAME))
            elif len(touching) > 1 or touching[0].start > start or touching[0].end < end:
                self._broken += len(touching)
                spans = [span for span in spans if span not in touching]
                first, last = min(start, touching[0].start), max(end, touching[-1].end)
                doubts.append(Undecided(first, last, BROKEN_NAME))
        for index, doubt in enumerate(doubts):
            if labels := {span.label for span in line.sentence.spans if _overlap(span, doubt)}:
                doubts[index] = replace(doubt, types=tuple(sorted({*self._types, *labels})))
        doubts += [slip for slip in slips if not any(_overlap(slip, doubt) for doubt in doubts)]
        return replace(line.sentence, spans=tuple(spans), undecided=tuple(doubts))

    def _is_likely_name(self, line: Line, start: int, end: int) -> bool:
        """A lone word that the corpus mostly has in lower case is seldom a name."""
        return end - start > 1 or not self._finder.is_usually_lower(line.words[start])

    def _is_no_name(self, line: Line, span: Span) -> bool:
        """Say whether a span is only a month, a pronoun, a title or the like."""
        return all(
            line.looks[index] is Look.PART or line.words[index] in self._language.titles
            for index in range(span.start, span.end)
        )

    def _names(self, line: Line) -> Iterator[Extent]:
        """Cut runs where two names commonly meet: at a title, at "of", after a nationality."""
        for start, end in self._finder.runs(line):
            first = start - (start > 0 and self._opens_shouted_name(line, start - 1))
            for index in range(start, end + 1):
                if index == end or self._parts_names(line, first, index, end):
                    if first < index and (index - first > 1 or len(line.words[first]) > 1):
                        yield first, index
                    first = index + 1
                elif index == first < end - 1 and self._is_nationality_before_name(line, index):
                    yield first, index + 1
                    first = index + 1

    def _opens_shouted_name(self, line: Line, index: int) -> bool:
        """In a headline, a word that often opens names, as "New" does, belongs to the next."""
        is_shouted = all(token.isupper() for token in line.sentence.tokens[index : index + 2])
        is_proper = line.pos[index] == PROPER and line.looks[index] is Look.PART
        return is_shouted and is_proper and self._finder.is_often_capitalised(line.words[index])

    def _is_nationality_before_name(self, line: Line, index: int) -> bool:
        pair = line.words[index : index + 2]
        return line.pos[index] == ADJECTIVE and not any(map(self._finder.is_common, pair))

    def _parts_names(self, line: Line, first: int, index: int, end: int) -> bool:
        language, word = self._language, line.words[index]
        if word in language.titles or word in language.title_modifiers:
            return not any(span.start < index < span.end for span in line.sentence.spans)
        if word in language.joiners:
            return index == first or not self._finder.is_common(line.words[index - 1])
        ahead = line.words[index + 1] if index + 1 < end else ""
        return word == "-" or (ahead in language.titles and self._finder.is_common(word))
