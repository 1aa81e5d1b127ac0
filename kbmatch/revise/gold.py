"""What gold sentences teach the labeller: their names, and which evidence to distrust."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from msgspec.structs import replace

from corpora import Sentence
from corpora.runtime import log
from gazetteers.store import name_key
from kbmatch.candidates.terms import TermScanner
from kbmatch.mentions import Mention, Outcome, Reason, Settled, Step
from kbmatch.text.usage import opens

Evidence = tuple[str, str]
"""A source or a rule, and the type that it gives."""

_CONSISTENT = 0.7
# Evidence starts out as if it had been right this many times.
_BENEFIT_OF_DOUBT = 3
_DISTRUSTED = 0.5


class GoldEvidence:
    """The labeller passes the gold sentences first, as if they were text of the corpus."""

    def __init__(self, gold: Sequence[Sentence]) -> None:
        self._gold = gold
        self._by_tokens = {sentence.tokens: sentence for sentence in gold}
        self._scanner = TermScanner({name_key(s.text_of(p)) for s in gold for p in s.spans} - {""})
        self._names = self._consistent_names()
        self._tried, self._right = Counter[Evidence](), Counter[Evidence]()

    def as_evidence(self, settled: Iterable[Settled]) -> Iterator[Settled]:
        rest = iter(settled)
        for own, truth in zip(islice(rest, len(self._gold)), self._gold, strict=True):
            right = {(span.start, span.end, span.label) for span in truth.spans}
            for mention in filter(_is_evidence, own.mentions):
                self._tried[_evidence(mention)] += 1
                self._right[_evidence(mention)] += (
                    mention.start,
                    mention.end,
                    mention.label,
                ) in right
            yield own._replace(mentions=_as_labelled(truth, own.mentions))
        if doubted := [key for key in self._tried if self._trust(key) < _DISTRUSTED]:
            shown = ", ".join(f"{label} by {source}" for source, label in doubted)
            log.info("The gold sentences mostly contradict %s; doubting those.", shown)
        for own in rest:
            yield own._replace(
                mentions=self._with_names(own, list(map(self._weighed, own.mentions)))
            )

    def as_truth(self, settled: Iterable[Settled]) -> Iterator[Settled]:
        """Drop the gold sentences again. Where the corpus has one, its labels are the gold's."""
        for own in islice(settled, len(self._gold), None):
            truth = self._by_tokens.get(own.sentence.tokens)
            yield own._replace(mentions=_as_labelled(truth, [])) if truth else own

    def _consistent_names(self) -> dict[tuple[str, bool], str]:
        seen = defaultdict[tuple[str, bool], Counter[str | None]](Counter)
        for sentence in self._gold:
            for start, end in self._scanner.scan(sentence.tokens):
                around = [s for s in sentence.spans if s.start <= start and end <= s.end]
                if not around or (around[0].start, around[0].end) == (start, end):
                    for key in _keys(sentence, start, end):
                        seen[key][around[0].label if around else None] += 1
        best = ((key, *own.most_common(1)[0], own.total()) for key, own in seen.items())
        return {key: label for key, label, n, total in best if label and n >= _CONSISTENT * total}

    def _trust(self, evidence: Evidence) -> float:
        right, tried = self._right[evidence], self._tried[evidence]
        return (right + _BENEFIT_OF_DOUBT) / (tried + _BENEFIT_OF_DOUBT)

    def _weighed(self, mention: Mention) -> Mention:
        if not _is_evidence(mention):
            return mention
        if (trust := self._trust(_evidence(mention))) < _DISTRUSTED:
            return Mention(
                mention.start, mention.end, Outcome.UNDECIDED, mention.step, Reason.DISTRUSTED
            )
        return replace(mention, score=round(mention.score * trust, 2))

    def _with_names(self, settled: Settled, mentions: list[Mention]) -> list[Mention]:
        """A gold name replaces what it covers, the longest first. It cuts no longer name."""
        sentence = settled.sentence
        for start, end in sorted(self._scanner.scan(sentence.tokens), key=lambda at: at[0] - at[1]):
            labels = (self._names.get(key) for key in _keys(sentence, start, end))
            if label := next(filter(None, labels), None):
                new = Mention.of_types(start, end, (label,), Step.GOLD, Reason.IN_GOLD)
                beaten = [old for old in mentions if old.overlaps(new)]
                if all(
                    start <= old.start and old.end <= end and old.yields_to(new) for old in beaten
                ):
                    qid = next(
                        (
                            old.qid
                            for old in beaten
                            if old.length == new.length and old.label == label
                        ),
                        None,
                    )
                    mentions = [
                        *(old for old in mentions if old not in beaten),
                        replace(new, qid=qid),
                    ]
        return sorted(mentions, key=lambda mention: mention.start)


def _keys(sentence: Sentence, start: int, end: int) -> list[tuple[str, bool]]:
    """A name's key and whether it is in lower case. Opening a sentence, it may be either."""
    text = " ".join(sentence.tokens[start:end])
    is_either = opens(sentence.tokens, start) and text[1:].islower()
    return [(name_key(text), own) for own in ((False, True) if is_either else (text.islower(),))]


def _is_evidence(mention: Mention) -> bool:
    return mention.label is not None and mention.step is not Step.USER


def _evidence(mention: Mention) -> Evidence:
    source = mention.source if mention.step is Step.GAZETTEER else mention.reason.value
    return str(source), mention.types[0]


def _as_labelled(truth: Sentence, found: list[Mention]) -> list[Mention]:
    """Give the gold's spans, and reject what else was found."""
    why = Step.GOLD, Reason.IN_GOLD
    spans = [
        replace(Mention.of_types(s.start, s.end, (s.label,), *why), qid=s.qid) for s in truth.spans
    ]
    others = (old for old in found if not any(map(old.overlaps, spans)))
    rejected = [Mention(old.start, old.end, Outcome.REJECTED, *why) for old in others]
    return sorted(spans + rejected, key=lambda mention: mention.start)
