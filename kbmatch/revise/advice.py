"""Evidence that comes from outside the labeller, such as a model's, on the driver."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Protocol

from corpora import Sentence
from corpora.runtime import DiskQueue, batched
from gazetteers import TypeSet
from kbmatch.mentions import Mention, Settled
from kbmatch.text.language import Language

_SENTENCES_A_BATCH = 512


@dataclass(frozen=True)
class Brief:
    """What an adviser is told. `listed` are the types that the user's term lists bring.

    The batches that it sees open with the `gold` sentences, if there are any.
    """

    types: TypeSet
    listed: frozenset[str]
    language: Language
    gold: Sequence[Sentence] = ()
    missing: set[str] = field(default_factory=set)
    """An adviser adds what it was asked to use, and could not."""


class Adviser(Protocol):
    def study(self, batches: Iterable[list[Settled]]) -> None:
        """See the whole corpus first. `batches` may be read several times."""

    def propose(self, batch: list[Settled]) -> list[list[Mention]]:
        """Give each sentence's new mentions, which replace those that they overlap."""


AdviserMaker = Callable[[Brief], AbstractContextManager[Adviser | None]]


def advised(settled: Iterable[Settled], adviser: Adviser) -> Iterator[Settled]:
    with DiskQueue[list[Settled]]() as batches:
        for batch in batched(settled, _SENTENCES_A_BATCH):
            batches.put(batch)
        adviser.study(batches)
        for batch in batches:
            yield from map(_merged, batch, adviser.propose(batch))


def _merged(settled: Settled, proposals: list[Mention]) -> Settled:
    """Take the proposals, but for those that go against the user's own word."""
    taken = [
        new
        for new in proposals
        if all(old.yields_to(new) for old in settled.mentions if old.overlaps(new))
    ]
    kept = [old for old in settled.mentions if not any(map(old.overlaps, taken))]
    return settled._replace(mentions=sorted(kept + taken, key=lambda mention: mention.start))
