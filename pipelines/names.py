"""The distinct names of a label file, ranked by how many labels a decision is likely to mend."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice, pairwise, tee
from typing import NamedTuple

from corpora import Sentence, Span, Undecided
from corpora.io import StrPath
from corpora.runtime import Census
from gazetteers import EntityType, TypeSet
from gazetteers.store import BLOCK, MAX_NAME_CHARACTERS, name_key, tidy
from kbmatch import GOLD, GUESSER
from kbmatch.imported import unlabelled_phrases

Pair = tuple[Sentence, Sentence | None]
"""A sentence with its labels, and with a tagger's if there is one."""

_CONTEXTS, _WORDS_AROUND = 3, 10
_SENTENCES_FOR_PHRASES = 10_000
_LOWER_CASE_SHARE = 0.03
_ACRONYM_LETTERS = 5
# The chance that a mention's label is wrong or missing.
_LABELLED, _UNDECIDED, _DISPUTED, _DISMISSED = 0.1, 0.8, 0.7, 0.25


class Context(NamedTuple):
    """Tokens, each with the space after it. The mention is from `start` up to `end`."""

    words: list[str]
    start: int
    end: int

    @classmethod
    def of(cls, sentence: Sentence, span: Span | Undecided) -> "Context":
        first, stop = max(0, span.start - _WORDS_AROUND), span.end + _WORDS_AROUND
        edges = [*sentence.starts[first : stop + 1], len(sentence.text)][: stop - first + 1]
        words = [sentence.text[a:b] for a, b in pairwise(edges)]
        return cls(words, span.start - first, span.end - first)

    def text(self, start: int, end: int) -> str:
        return tidy("".join(self.words[start:end]))


class Sighting(NamedTuple):
    """A mention, the chance that its label is wrong or missing, and the type proposed."""

    span: Span | Undecided
    worth: float
    type: str | None
    why: str


@dataclass(slots=True)
class Name:
    """`worth` is how many of its mentions are likely to have a wrong label, or none."""

    text: str
    count: int = 0
    worth: float = 0.0
    contexts: list[Context] = field(default_factory=list)
    types: set[str] = field(default_factory=set)
    """Every type that a mention has, or might have."""
    _readings: Counter[tuple[str | None, str, str | None]] = field(default_factory=Counter)
    _chances: dict[str | None, float] = field(default_factory=dict)

    @property
    def proposal(self) -> tuple[str | None, str, str | None]:
        """The type, if anything suggests one, the reason for it, and the item."""
        return max(self._readings, key=lambda own: (own[0] is not None, self._readings[own]))

    def chance_of(self, label: str | None) -> float:
        """Give the mean chance that a mention has a type."""
        return self._chances.get(label, 0) / self.count

    def is_amid(self, term: str) -> bool:
        """Say whether a term is written at or around one of the mentions shown."""
        wanted = f" {name_key(term)} "
        return any(wanted in f" {name_key(''.join(context.words))} " for context in self.contexts)

    def add(self, sentence: Sentence, seen: Sighting) -> None:
        self.count += 1
        self.worth += seen.worth
        span = seen.span
        qid = span.qid if isinstance(span, Span) and span.label == seen.type else None
        self._readings[seen.type, seen.why, qid] += 1
        if seen.type:
            chance = (span.scores or {}).get(
                seen.type, 1 - seen.worth if span.score is None else span.score
            )
            self._chances[seen.type] = self._chances.get(seen.type, 0) + chance
        self.types.update([span.label] if isinstance(span, Span) else span.types)
        self.types.update(filter(None, [seen.type]))
        if self.text.isupper():  # Headlines hide how a name is written.
            self.text = tidy(sentence.text_of(seen.span))
        if len(self.contexts) < _CONTEXTS:
            self.contexts.append(Context.of(sentence, seen.span))


def key_of(text: str) -> str:
    """Names with one key are one term to the labeller."""
    return text if text.isupper() and len(text) <= _ACRONYM_LETTERS else name_key(text)


def with_predictions(
    sentences: Iterable[Sentence], model: StrPath | None, device: str
) -> Iterator[Pair]:
    if model is None:
        return ((sentence, None) for sentence in sentences)
    from ner import Tagger

    labelled, untagged = tee(sentences)
    return zip(labelled, Tagger.load(model, device).tag(untagged), strict=True)


def mentions_in(pairs: Iterable[Pair]) -> Iterator[tuple[Sentence, Sighting]]:
    rest = iter(pairs)
    head = list(islice(rest, _SENTENCES_FOR_PHRASES))
    yield from ((s, seen) for s, tagged in chain(head, rest) for seen in sightings(s, tagged))
    yield from _phrases([sentence for sentence, _ in head])


def ranked_names(pairs: Iterable[Pair]) -> list[Name]:
    census = Census[str, Name]()
    for sentence, seen in mentions_in(pairs):
        text = tidy(sentence.text_of(seen.span))
        if key_of(text) and len(text) <= MAX_NAME_CHARACTERS:
            census.add(key_of(text), Name(text)).add(sentence, seen)
    return sorted(census.values.values(), key=lambda name: -name.worth)


def _phrases(sentences: list[Sentence]) -> Iterator[tuple[Sentence, Sighting]]:
    """Where types have members in lower case, and no guesser looked for more, offer phrases."""
    spans = [
        (sentence.text_of(span), span.source) for sentence in sentences for span in sentence.spans
    ]
    is_wanted = sum(text.islower() for text, _ in spans) > _LOWER_CASE_SHARE * len(spans)
    types = TypeSet.from_json(next((s.type_set for s in sentences[:1] if s.type_set), {})).types
    is_wanted |= any(map(_may_be_lower_case, types.values()))
    if is_wanted and all(source != GUESSER for _, source in spans):
        for sentence, phrase in unlabelled_phrases(sentences):
            yield sentence, Sighting(phrase, phrase.score or 0, None, phrase.reason)


def _may_be_lower_case(kind: EntityType) -> bool:
    is_open = kind.is_described and not (kind.has_rules or kind.kinds or kind.examples)
    return is_open or kind.match == "anywhere" or any(map(str.islower, kind.examples))


def sightings(sentence: Sentence, tagged: Sentence | None) -> Iterator[Sighting]:
    predicted = {(span.start, span.end): span for span in tagged.spans} if tagged else {}
    for span in sentence.spans:
        other = predicted.pop((span.start, span.end), None)
        if span.source == GOLD:
            continue
        if tagged and other and other.label != span.label:
            yield Sighting(span, _DISPUTED, other.label, f"the tagger; labelled {span.label}")
        else:
            doubt = _LABELLED + 1 - min(1, max(0, 1 if span.score is None else span.score))
            worth = max(doubt, _DISPUTED) if tagged and not other else doubt / (1 + bool(other))
            yield Sighting(
                span, min(worth, 1), span.label, f"labelled by {span.source or 'the file'}"
            )
    for open_span in sentence.undecided:
        worth = min(_UNDECIDED, 2 * (open_span.score or 1))
        if other := predicted.pop((open_span.start, open_span.end), None):
            yield Sighting(open_span, 1, other.label, f"the tagger; {open_span.reason}")
        elif tagged and not any(_overlap(open_span, span) for span in tagged.spans):
            yield Sighting(open_span, _DISMISSED * worth, BLOCK, f"the tagger; {open_span.reason}")
        else:
            why = f"{open_span.reason}: {' or '.join(open_span.types)}".removesuffix(": ")
            yield Sighting(open_span, worth, next(iter(open_span.types), None), why)
    for span in predicted.values():
        yield Sighting(span, _DISPUTED * (span.score or 1), span.label, "the tagger alone")


def _overlap(one: Undecided, other: Span) -> bool:
    return one.start < other.end and other.start < one.end
