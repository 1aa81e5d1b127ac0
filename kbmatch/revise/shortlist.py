"""A list of undecided phrases that is so full that what it lacks is no entity."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from msgspec.structs import replace

from corpora.runtime import log
from kbmatch.candidates.terms import TermScanner
from kbmatch.mentions import Mention, Outcome, Reason, Settled, Step

_SAMPLE_SENTENCES = 2_000
_LEAST_NAMES = 50
_FULL_SHARE = 0.9


class Shortlist:
    """The share of the known names that a list holds tells its share of the unknown ones."""

    def __init__(self, keys: Iterable[str]) -> None:
        self._scanner = TermScanner(keys)

    def apply(self, corpus: Iterable[Settled]) -> Iterator[Settled]:
        rest = iter(corpus)
        sample = list(islice(rest, _SAMPLE_SENTENCES))
        if self._is_full(sample):
            log.info(
                "The undecided phrases include nearly every known name, so they are taken for "
                "a full list: nothing else is guessed or left undecided."
            )
            yield from map(self._narrowed, chain(sample, rest))
        else:
            yield from chain(sample, rest)

    def _is_full(self, sample: list[Settled]) -> bool:
        known: dict[str, bool] = {}
        for sentence, _, mentions in sample:
            listed = set(self._scanner.scan(sentence.tokens))
            for m in mentions:
                if m.label and m.step in (Step.USER, Step.GAZETTEER):
                    known[sentence.text_of(m).lower()] = (m.start, m.end) in listed
        return len(known) >= _LEAST_NAMES and sum(known.values()) >= _FULL_SHARE * len(known)

    def _narrowed(self, settled: Settled) -> Settled:
        listed = set(self._scanner.scan(settled.sentence.tokens))

        def narrowed(m: Mention) -> Mention:
            is_doubt = m.outcome is Outcome.UNDECIDED
            if is_doubt and (m.step is Step.USER or (m.start, m.end) in listed):
                return replace(m, reason=Reason.IN_FULL_LIST)
            if (is_doubt or m.step is Step.GUESSER) and (m.start, m.end) not in listed:
                return Mention(m.start, m.end, Outcome.REJECTED, Step.RULE, Reason.NOT_IN_FULL_LIST)
            return m

        return settled._replace(mentions=list(map(narrowed, settled.mentions)))
