"""What the report counts, in one pass and in bounded memory."""

from collections import Counter
from typing import TypeVar

from corpora import Sentence, Span
from corpora.runtime import Reservoir
from gazetteers.store import tidy
from kbmatch import GUESSER

T = TypeVar("T")

MISSED, BOUNDARY = "(missed)", "(wrong boundary)"

_MOST_COUNTED = 200_000


class LabelStatistics:
    def __init__(self) -> None:
        self.sentences = self.words = self.undecided_count = 0
        self.types = Counter[str]()
        self.sources = Counter[tuple[str, str]]()
        self.names = Counter[tuple[str, str]]()
        self.undecided = Counter[tuple[str, str]]()
        self.guesses = Counter[tuple[str, str]]()
        self.sample = Reservoir[Sentence](12)
        self._wanted: list[str] = []
        self._rejected = Counter[tuple[str, str]]()
        self._plain_words = Counter[str]()

    def add(self, sentence: Sentence) -> None:
        self._wanted = list((sentence.type_set or {}).get("types", self._wanted))
        self.sentences += 1
        self.words += len(sentence.tokens)
        self.undecided_count += len(sentence.undecided)
        self.types.update(span.label for span in sentence.spans)
        self.sources.update((span.label, span.source or "unrecorded") for span in sentence.spans)
        self.names.update((tidy(sentence.text_of(s)), s.label) for s in sentence.spans)
        guessed = (span for span in sentence.spans if span.source == GUESSER)
        self.guesses.update((tidy(sentence.text_of(span)), span.label) for span in guessed)
        self.undecided.update((tidy(sentence.text_of(s)), s.reason) for s in sentence.undecided)
        self._rejected.update((tidy(sentence.text_of(s)), s.label) for s in sentence.suspect)
        labelled = {index for span in sentence.spans for index in range(span.start, span.end)}
        self._plain_words.update(t for i, t in enumerate(sentence.tokens) if i not in labelled)
        _forget_rarest(self.names)
        _forget_rarest(self.guesses)
        _forget_rarest(self.undecided)
        _forget_rarest(self._plain_words)
        if sentence.spans or sentence.undecided:
            self.sample.offer(sentence)

    @property
    def empty_types(self) -> list[str]:
        return [name for name in self._wanted if not self.types[name]]

    def suspects(self) -> list[tuple[str, str, int, str]]:
        """Give terms that were refused as ordinary words, and labelled ones that look like them."""
        rows = [
            (*term, n, "an ordinary word; left unlabelled") for term, n in self._rejected.items()
        ]
        for (name, label), count in self.names.items():
            if (plain := self._plain_words[name.lower()]) > count:
                rows.append((name, label, count, f"{plain:,} times in lower case and unlabelled"))
        return sorted(rows, key=lambda row: -row[2])


class Comparison:
    """What became of each gold entity."""

    def __init__(self) -> None:
        self.confusion: dict[str, Counter[str]] = {}
        self.errors = Counter[tuple[str, str, str]]()
        self.sample = Reservoir[tuple[Sentence, Sentence]](15)

    def add(self, gold: Sentence, labelled: Sentence) -> None:
        wrong = []
        for span in gold.spans:
            fate = _fate(span, labelled)
            self.confusion.setdefault(span.label, Counter())[fate] += 1
            if fate != span.label:
                wrong.append((tidy(gold.text_of(span)), span.label, fate))
        spurious = (span for span in labelled.spans if _fate(span, gold) == MISSED)
        wrong += [(tidy(labelled.text_of(span)), "(no entity)", span.label) for span in spurious]
        self.errors.update(wrong)
        _forget_rarest(self.errors)
        if wrong:
            self.sample.offer((gold, labelled))


def _fate(span: Span, other: Sentence) -> str:
    overlapping = [s for s in other.spans if s.start < span.end and span.start < s.end]
    if not overlapping:
        return MISSED
    first = overlapping[0]
    return first.label if (first.start, first.end) == (span.start, span.end) else BOUNDARY


def _forget_rarest(counter: Counter[T]) -> None:
    if len(counter) > _MOST_COUNTED:
        for value, _ in counter.most_common()[_MOST_COUNTED // 2 :]:
            del counter[value]
