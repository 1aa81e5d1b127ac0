"""Sentences that the user vouches for."""

import random
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from corpora import (
    NOT_LABELLED,
    BondnerError,
    Paths,
    ReadOptions,
    Sentence,
    Span,
    corpus_files,
    text_key,
)
from corpora.outputs import is_copy_of_output
from corpora.runtime import log
from pipelines.files import gold_in

_ENOUGH_TO_ESTIMATE = 50
_HELD_OUT_SHARE = 0.2
_MOST_HELD_OUT = 500


class Gold(NamedTuple):
    """`held_out` has no part in labelling, nor in training until the tagger is scored on it."""

    kept: list[Sentence]
    held_out: list[Sentence]

    @classmethod
    def read(cls, paths: Paths | None, reading: ReadOptions | None = None) -> "Gold":
        """A sentence that comes again takes its later labels."""
        if not (files := corpus_files(paths or [])):
            return cls([], [])
        for file in files:
            if is_copy_of_output(Path(file), "sample"):
                raise BondnerError(
                    f"{file} is just as `sample` wrote it, so it holds no gold yet. Correct its "
                    "labels; if all are right, add an empty line at its end to say so"
                )
        read = {text_key(s): s for s in gold_in(files, reading) if s.tokens}.values()
        whole = (s for s in read if all(doubt.reason != NOT_LABELLED for doubt in s.undecided))
        sentences = list(map(_vouched_for, whole))
        if partial := len(read) - len(sentences):
            log.warning("Leaving out %d gold sentences in which some words have no tag.", partial)
        if not sentences:
            names = ", ".join(map(str, files))
            raise BondnerError(f"{names}: no gold sentence; only finished tasks count")
        count = min(_MOST_HELD_OUT, round(_HELD_OUT_SHARE * len(sentences)))
        is_enough = len(sentences) >= _ENOUGH_TO_ESTIMATE
        held = set(random.Random(0).sample(range(len(sentences)), count * is_enough))
        return cls(
            *([s for n, s in enumerate(sentences) if (n in held) is own] for own in (False, True))
        )

    def overruling(self, distant: Iterable[Sentence]) -> Iterator[Sentence]:
        """Drop the distant copies of gold sentences, and spell each type as the gold does."""
        gold = [*self.kept, *self.held_out]
        texts = set(map(text_key, gold))
        labels = {span.label for sentence in gold for span in sentence.spans}
        spelt = {label.casefold(): label for label in labels} | {label: label for label in labels}

        def own(label: str) -> str:
            return spelt.get(label) or spelt.get(label.casefold(), label)

        for sentence in distant:
            if text_key(sentence) not in texts:
                spans = tuple(replace(span, label=own(span.label)) for span in sentence.spans)
                doubts = tuple(
                    replace(u, types=tuple(map(own, u.types))) for u in sentence.undecided
                )
                yield replace(sentence, spans=spans, undecided=doubts)


def _vouched_for(sentence: Sentence) -> Sentence:
    """Whatever a labeller once doubted here, the user has now settled."""
    spans = tuple(Span(span.start, span.end, span.label, span.qid) for span in sentence.spans)
    return replace(sentence, spans=spans, undecided=(), suspect=(), exhaustive=None, teacher=None)
