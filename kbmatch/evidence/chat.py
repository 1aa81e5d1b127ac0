"""A chat model's answers as a source. They label whole sentences, and are checked, not trusted."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping

from msgspec.structs import replace

from corpora import Sentence, Span
from gazetteers.store import spelling
from kbmatch.evidence.cached import Found, places_of
from kbmatch.evidence.gold import whole_sentence
from kbmatch.evidence.seen_names import SeenNames
from kbmatch.evidence.source import HELD_OUT, Evidence, EvidenceSource, Parsed, Trust

TEACHER = "teacher"


class Teacher(EvidenceSource):
    """A subclass chooses a `pool` of sentences in `study`, and gets their answers in `teach`.

    Those that are `held_out` label only themselves. Both sets hold sentences' `line`s.
    """

    def __init__(self) -> None:
        self.pool: set[str] = set()
        self.held_out: set[str] = set()
        self.taught: dict[str, Sentence] = {}
        self._names = SeenNames([], TEACHER)

    def teach(self, draft: Callable[[], list[Sentence]]) -> None:
        """`draft` labels the pool by all that is known so far."""
        raise NotImplementedError

    def keep(self, sentences: Iterable[Sentence], answers: Mapping[str, list[Found]]) -> None:
        for sentence in sentences:
            if (found := answers.get(sentence.line)) is not None:
                self.taught[sentence.line] = replace(sentence, spans=(*placed(sentence, found),))
        teaching = [one for line, one in self.taught.items() if line not in self.held_out]
        self._names = SeenNames(teaching, TEACHER)

    def find_in(self, parsed: Parsed) -> Iterator[Evidence]:
        yield from self._names.find_in(parsed)
        taught = self.taught.get(line := parsed.sentence.line)
        if taught and taught.tokens == parsed.sentence.tokens:
            reason = HELD_OUT if line in self.held_out else ""
            for evidence in whole_sentence(taught, taught.spans, TEACHER, Trust.TEACHER):
                yield replace(evidence, reason=reason)


def placed(sentence: Sentence, answer: Iterable[Found]) -> Iterator[Span]:
    """Longer names take their places first. A name that is listed again takes its next place."""
    by_name, taken = defaultdict[str, list[Found]](list), set[int]()
    for found in answer:
        by_name[spelling(found.text)].append(found)
    for name, mentions in sorted(by_name.items(), key=lambda pair: -len(pair[0])):
        places = list(places_of(sentence.tokens, mentions[0].text))
        places = [at for at in places if spelling(sentence.words(*at)) == name] or places
        free = [at for at in places if taken.isdisjoint(range(*at))]
        if len(free) > len(mentions) and all(0 < one.occurrence <= len(places) for one in mentions):
            free = [places[found.occurrence - 1] for found in mentions]
        elif len({found.label for found in mentions}) == 1:
            mentions = mentions[:1] * len(free)
        else:
            mentions.sort(key=lambda found: found.occurrence)
        for at, found in zip(free, mentions, strict=False):
            if taken.isdisjoint(range(*at)):
                taken.update(range(*at))
                yield Span(*at, found.label)
