"""The names of some labelled sentences, as evidence about the others."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from corpora import OUTSIDE, Sentence
from gazetteers.store import name_key
from kbmatch.candidates.terms import TermScanner
from kbmatch.evidence.source import Evidence, EvidenceSource, Parsed
from kbmatch.text.usage import opens

_Key = tuple[str, bool]


class SeenNames(EvidenceSource):
    def __init__(self, labelled: Sequence[Sentence], source: str) -> None:
        self._source = source
        keys = {name_key(s.text_of(span)) for s in labelled for span in s.spans}
        self._scanner = TermScanner(keys - {""})
        self._votes = defaultdict[_Key, Counter[tuple[str, tuple[str, ...]]]](Counter)
        for sentence in labelled:
            for start, end in self._scanner.scan(sentence.tokens):
                around = [s for s in sentence.spans if s.start <= start and end <= s.end]
                if not around or (around[0].start, around[0].end) == (start, end):
                    for key in _keys(sentence, start, end):
                        label = around[0].label if around else OUTSIDE
                        self._votes[key][label, sentence.tokens] += 1

    def find_in(self, parsed: Parsed) -> Iterator[Evidence]:
        """A sentence does not vote on itself, so that refitting can tell what votes are worth."""
        sentence = parsed.sentence
        for start, end in self._scanner.scan(sentence.tokens):
            votes = Counter[str]()
            for key in _keys(sentence, start, end):
                for (label, tokens), count in self._votes.get(key, {}).items():
                    votes[label] += count * (tokens != sentence.tokens)
            is_fragment = any(
                name.start <= start and end <= name.end and end - start < name.end - name.start
                for name in parsed.names
            )
            if votes.total() and not is_fragment:
                scores = {label: count / votes.total() for label, count in (+votes).items()}
                yield Evidence(start, end, self._source, scores, f"as in {self._source} sentences")


def _keys(sentence: Sentence, start: int, end: int) -> list[_Key]:
    """A name's key and whether it is in lower case. Opening a sentence, it may be either."""
    text = " ".join(sentence.tokens[start:end])
    is_either = opens(sentence.tokens, start) and text[1:].islower()
    return [(name_key(text), case) for case in ((False, True) if is_either else (text.islower(),))]
