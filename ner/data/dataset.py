"""The encoded corpus, kept on disk so that memory does not grow with it."""

import hashlib
import zlib
from array import array
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import accumulate, pairwise, starmap
from tempfile import TemporaryFile

import numpy as np
import torch
from torch import Tensor

from corpora import BondnerError, Sentence, Span
from ner.data.tagset import OUTSIDE, TagSet
from ner.data.windows import Window, WindowCutter

# A word's columns on disk. Types, and sets of possible types, are numbered from 1; 0 is none.
_HEAD, _END, _TYPE, _OPENS, _UNDECIDED, _TOUCHES, _SPELLING, _DISTRUST, _CHANCES = range(9)
# A distribution keeps its likeliest types, each as its number and its chance in one integer.
_TYPES_KEPT, _CHANCE_STEPS = 3, 1_000
_COLUMNS = _CHANCES + _TYPES_KEPT
# Other tools give the model no lead-in, so it must also learn to do without.
_WITHOUT_LEAD_IN_EVERY = 5
_DISTRUST_STEPS = 10_000
_SCORES_KEPT = 100_000


@dataclass(frozen=True)
class Words:
    """What the labels say about some words, a row for each.

    An `undecided` word may have any of its `possible` tags; `open_ended` says that no
    types were named for it. A decided word's only possible tag is its distant tag.
    `touches_previous` says that both this word and the one before are in spans of either kind.
    `trust` is the score of the word's span, where it has one, and else 1. `chances` has its
    span's distribution over the entity tags, with O left at 0, or only zeros if there is none.
    """

    tags: Tensor
    undecided: Tensor
    open_ended: Tensor
    possible: Tensor
    touches_previous: Tensor
    spellings: Tensor
    trust: Tensor
    chances: Tensor


class Dataset:
    """Windows of labelled words, read by number: the distant ones, and then each gold part's.

    `known_types` get tags even if no span has them.
    """

    def __init__(
        self,
        sentences: Iterable[Sentence],
        cutter: WindowCutter,
        gold: Sequence[Sequence[Sentence]] = (),
        known_types: Sequence[str] = (),
    ) -> None:
        self.span_counts = Counter[str]()
        self.labelled_word_count = 0
        self.undecided_count = 0
        self.undecided_scores = array("f")
        self.sentence_count = 0
        self.language: str | None = None
        self.exhaustive: bool | None = None
        self._types: dict[str, int] = {}
        self._scored_types: dict[str, int] = {}
        self._possible_types: dict[tuple[str, ...], int] = {}
        # Scores are hashed apart, since format 1's checkpoints know only the first hash.
        digest, trust_digest = hashlib.sha256(), hashlib.sha256()
        id_edges, word_edges = array("q", [0]), array("q", [0])
        with TemporaryFile() as id_file, TemporaryFile() as word_file:
            parts = [cutter.passages(part) for part in (sentences, *gold)]
            passages = ((part, passage) for part, own in enumerate(parts) for passage in own)
            sizes = [0] * len(parts)
            for number, (part, passage) in enumerate(passages, 1):
                self.sentence_count += len(passage)
                words = np.concatenate([self._encode_labels(sentence) for sentence in passage])
                tokens = [sentence.tokens for sentence in passage]
                digest.update(repr((*tokens, words[:, _TYPE:_DISTRUST].tobytes())).encode())
                trust_digest.update(words[:, _DISTRUST].tobytes())
                trust_digest.update(np.extract(words[:, _CHANCES:], words[:, _CHANCES:]).tobytes())
                heads: list[int] = []
                ends: list[int] = []
                for window in cutter.cut(passage, number % _WITHOUT_LEAD_IN_EVERY > 0):
                    id_file.write(array("i", window.ids))
                    id_edges.append(id_edges[-1] + len(window.ids))
                    word_edges.append(word_edges[-1] + len(window.heads))
                    sizes[part] += 1
                    heads += window.heads
                    ends += window.ends
                words[:, _HEAD], words[:, _END] = heads, ends
                word_file.write(words.tobytes())
            # A tagger that is trained further may be shown only what is no entity.
            if not (self.span_counts or (known_types and self.sentence_count)):
                raise BondnerError("the labels hold no entity, so there is nothing to learn")
            id_file.flush()
            word_file.flush()
            self._ids = np.memmap(id_file, np.int32, "r")
            self._words = np.memmap(word_file, np.int32, "r").reshape(-1, _COLUMNS)
        digest.update(repr((list(self._types), list(self._possible_types))).encode())
        self.sha256 = digest.hexdigest()
        self.trust_sha256 = trust_digest.hexdigest()
        self.tags = TagSet(sorted({*self._types, *known_types}))
        self.parts = list(starmap(range, pairwise(accumulate(sizes, initial=0))))
        self.has_gold = any(gold)
        self.gold_counts = Counter(p.label for part in gold for s in part for p in s.spans)
        self.lengths = np.diff(id_edges)
        self._id_edges, self._word_edges = id_edges, word_edges

    def __len__(self) -> int:
        return len(self.lengths)

    @property
    def word_count(self) -> int:
        return len(self._words)

    def windows_holding(self, sentences: int) -> int:
        """Give how many windows hold about so many sentences."""
        return min(max(1, round(sentences * len(self) / self.sentence_count)), sentences)

    def windows_with(self, types: Iterable[str]) -> np.ndarray:
        """Give the distant windows that hold a span of one of these types."""
        distant = self._words[: self._word_edges[self.parts[0].stop], _TYPE]
        words = np.flatnonzero(np.isin(distant, [self._types.get(name, -1) for name in types]))
        return np.unique(np.searchsorted(self._word_edges, words, "right") - 1)

    def window(self, index: int) -> Window:
        ids = self._ids[self._id_edges[index] : self._id_edges[index + 1]]
        return Window(ids.tolist(), *self._rows(index)[:, [_HEAD, _END]].T.tolist())

    def words(self, indices: Sequence[int]) -> Words:
        rows = torch.from_numpy(np.concatenate([self._rows(i) for i in indices])).long()
        inside_tags = [OUTSIDE, *(self.tags.tags.index(f"I-{name}") for name in self._types)]
        entity = rows[:, _TYPE] > 0
        tags = rows.new_tensor(inside_tags)[rows[:, _TYPE]] - entity * rows[:, _OPENS]
        named = [
            [(tag[2:] or tag) in types for tag in self.tags.tags]
            for types in [(), *self._possible_types]
        ]
        possible = rows.new_tensor(named).bool()[rows[:, _UNDECIDED]]
        undecided = rows[:, _UNDECIDED] > 0
        open_ended = undecided & ~possible.any(dim=1)
        columns = torch.arange(len(self.tags))
        fits_place = (columns > OUTSIDE) & (columns % 2 == rows[:, _OPENS, None])
        possible = torch.where(
            undecided[:, None],
            (possible | open_ended[:, None]) & fits_place | possible & (columns == OUTSIDE),
            columns == tags[:, None],
        )
        touches = rows[:, _TOUCHES].bool()
        trust = 1 - rows[:, _DISTRUST] / _DISTRUST_STEPS
        chances = self._chances(rows[:, _CHANCES:]) * fits_place
        possible[:, OUTSIDE] |= undecided & chances.any(dim=1)
        spellings = rows[:, _SPELLING]
        return Words(tags, undecided, open_ended, possible, touches, spellings, trust, chances)

    def _chances(self, packed: Tensor) -> Tensor:
        tags_of = [[tag[2:] == name for tag in self.tags.tags] for name in self._scored_types]
        numbers, steps = packed // (_CHANCE_STEPS + 1), packed % (_CHANCE_STEPS + 1)
        table = torch.tensor([[False] * len(self.tags), *tags_of])
        return (table[numbers] * steps[..., None]).sum(dim=1) / _CHANCE_STEPS

    def _packed(self, scores: Mapping[str, float] | None) -> list[int]:
        typed = (pair for pair in (scores or {}).items() if pair[0] != "O" and 0 < pair[1] <= 1)
        numbers, packed = self._scored_types, [0] * _TYPES_KEPT
        for at, (name, chance) in enumerate(nlargest(_TYPES_KEPT, typed, key=lambda pair: pair[1])):
            number = numbers.setdefault(name, len(numbers) + 1)
            packed[at] = number * (_CHANCE_STEPS + 1) + round(chance * _CHANCE_STEPS)
        return packed

    def _rows(self, index: int) -> np.ndarray:
        return self._words[self._word_edges[index] : self._word_edges[index + 1]]

    def _encode_labels(self, sentence: Sentence) -> np.ndarray:
        words = np.zeros((len(sentence.tokens), _COLUMNS), np.int32)
        words[:, _SPELLING] = [zlib.crc32(t.lower().encode()) >> 1 for t in sentence.tokens]
        self.language = self.language or sentence.language
        if sentence.exhaustive is not None:
            self.exhaustive = sentence.exhaustive and self.exhaustive is not False
        for open_span in sentence.undecided:
            number = self._possible_types.setdefault(open_span.types, len(self._possible_types) + 1)
            words[open_span.start : open_span.end, _UNDECIDED] = number
            words[open_span.start : open_span.end, _CHANCES:] = self._packed(open_span.scores)
            words[open_span.start, _OPENS] = 1
            self.undecided_count += 1
            if open_span.score is not None and len(self.undecided_scores) < _SCORES_KEPT:
                self.undecided_scores.append(min(max(open_span.score, 0.01), 1))
        for span in sentence.spans:
            number = self._types.setdefault(span.label, len(self._types) + 1)
            words[span.start : span.end, _TYPE:_TOUCHES] = number, 0, 0
            words[span.start, _OPENS] = 1
            words[span.start : span.end, _DISTRUST] = _distrust(span.score)
            words[span.start : span.end, _CHANCES:] = self._packed(_scores_unless_edited(span))
            self.span_counts[span.label] += 1
            self.labelled_word_count += span.end - span.start
        marked = (words[:, _TYPE] > 0) | (words[:, _UNDECIDED] > 0)
        words[1:, _TOUCHES] = marked[1:] & marked[:-1]
        return words


def _scores_unless_edited(span: Span) -> Mapping[str, float] | None:
    """A label that someone changed by hand no longer agrees with its distribution."""
    typed = {name: chance for name, chance in (span.scores or {}).items() if name != "O"}
    return typed if typed.get(span.label) == max(typed.values(), default=1) else None


def _distrust(score: float | None) -> int:
    """Other tools' scores have scales of their own, so only a share counts."""
    return round(_DISTRUST_STEPS * (1 - score)) if score is not None and 0 <= score <= 1 else 0
