"""Words as subwords, in overlapping windows that fit the encoder."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from corpora.spelling import plain

Ints = NDArray[np.int64]

_MAX_WORD_CHARACTERS = 200


@dataclass(frozen=True)
class Window:
    """Subword ids. The window answers for the words whose first subwords stand at `heads`."""

    ids: Sequence[int]
    heads: Sequence[int]


class WindowCutter:
    """Gives every word of a sentence to exactly one window, with context on both sides."""

    def __init__(self, tokenizer_json: str, max_length: int) -> None:
        self._tokenizer = Tokenizer.from_str(tokenizer_json)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        # A literal "</s>" in the text is text.
        self._tokenizer.encode_special_tokens = True
        probe = self._tokenizer.encode("a")
        content = [i for i, sequence in enumerate(probe.sequence_ids) if sequence is not None]
        self._opening = probe.ids[: content[0]]
        self._closing = probe.ids[content[-1] + 1 :]
        self._room = max_length - len(self._opening) - len(self._closing)
        self._subwords = lru_cache(maxsize=100_000)(self._encode_word)

    def cut(self, words: Sequence[str]) -> Iterator[Window]:
        subwords = [self._subwords(word[:_MAX_WORD_CHARACTERS]) for word in words]
        edges = [0, *accumulate(map(len, subwords))]
        context = self._room // 4
        own = 0
        while own < len(words):
            first = bisect_left(edges, edges[own] - context)
            end = bisect_right(edges, edges[first] + self._room) - 1
            own_end = end if end == len(words) else bisect_right(edges, edges[end] - context) - 1
            own_end = max(own_end, own + 1)
            shift = len(self._opening) - edges[first]
            ids = [*self._opening, *chain.from_iterable(subwords[first:end]), *self._closing]
            yield Window(ids, [edge + shift for edge in edges[own:own_end]])
            own = own_end

    def _encode_word(self, word: str) -> list[int]:
        # The space makes byte-level tokenizers give the form that a word has in running text.
        # Some tokenizers drop invisible words; a placeholder keeps the rest aligned.
        for text in (unicodedata.normalize("NFC", plain(word)), "_", "a"):
            if ids := self._tokenizer.encode(f" {text}", add_special_tokens=False).ids:
                break
        return ids[: self._room // 4]


@dataclass(frozen=True)
class Padded:
    """Windows side by side. `heads` indexes the flattened `ids`, in the order of the words."""

    ids: Ints
    mask: Ints
    heads: Ints

    @classmethod
    def of(cls, windows: Sequence[Window], pad_id: int) -> "Padded":
        width = max(len(window.ids) for window in windows)
        ids = np.full((len(windows), width), pad_id, dtype=np.int64)
        mask = np.zeros_like(ids)
        for row, window in enumerate(windows):
            ids[row, : len(window.ids)] = window.ids
            mask[row, : len(window.ids)] = 1
        heads = [np.asarray(w.heads, np.int64) + row * width for row, w in enumerate(windows)]
        return cls(ids, mask, np.concatenate(heads))
