"""Sentences in passages, and their words as subwords in windows that fit the encoder."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from corpora import Sentence
from corpora.text import is_unspaced, plain

Ints = NDArray[np.int64]

_MAX_WORD_CHARACTERS = 200


@dataclass(frozen=True)
class Window:
    """Subword ids. The window answers for the words that start at `heads` and stop at `ends`."""

    ids: Sequence[int]
    heads: Sequence[int]
    ends: Sequence[int]


class WindowCutter:
    """Gives every word of a passage to exactly one window, with context on both sides.

    With `passage_words` of 0, each sentence stands alone, as in the papers.
    """

    def __init__(self, tokenizer_json: bytes, max_length: int, passage_words: int) -> None:
        self._passage_words = passage_words
        self._tokenizer = Tokenizer.from_buffer(tokenizer_json)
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
        self.line_break = self._first_encodable("\n", ".")[:1] if passage_words else []

    def passages(self, sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
        """Group a document's neighbouring sentences, so that each is read in context."""
        passage: list[Sentence] = []
        size = 0
        for sentence in sentences:
            size += len(sentence.tokens)
            if passage and (size > self._passage_words or sentence.doc != passage[0].doc):
                yield passage
                passage, size = [], len(sentence.tokens)
            passage.append(sentence)
        if passage:
            yield passage

    def cut(self, passage: Sequence[Sentence], lead_in: bool = True) -> Iterator[Window]:
        """A line break opens each sentence; the first only with `lead_in`.

        RoBERTa parks spare attention on a window's first word, and then often mislabels it.
        """
        subwords, sizes = [], []
        for number, sentence in enumerate(passage):
            before = self.line_break if number or lead_in else []
            for word in sentence.tokens:
                ids = self._subwords(word[:_MAX_WORD_CHARACTERS])
                subwords.append(before + ids)
                sizes.append(len(ids))
                before = []
        edges = [0, *accumulate(map(len, subwords))]
        context = self._room // 4
        own = 0
        while own < len(sizes):
            first = bisect_left(edges, edges[own] - context)
            end = bisect_right(edges, edges[first] + self._room) - 1
            own_end = end if end == len(sizes) else bisect_right(edges, edges[end] - context) - 1
            own_end = max(own_end, own + 1)
            shift = len(self._opening) - edges[first]
            ids = [*self._opening, *chain.from_iterable(subwords[first:end]), *self._closing]
            ends = [edge + shift for edge in edges[own + 1 : own_end + 1]]
            yield Window(ids, [at - sizes[index] for index, at in enumerate(ends, own)], ends)
            own = own_end

    def _encode_word(self, word: str) -> list[int]:
        # The space makes byte-level tokenizers give the form that a word has in running text.
        # Some tokenizers drop invisible words; a placeholder keeps the rest aligned.
        text = unicodedata.normalize("NFC", plain(word))
        ids = self._first_encodable(f" {text}", " _", " a")[: self._room // 4]
        # A script with no spaces has no such forms, and a bare space would stand for every word.
        return ids[
            len(ids) > 1 and is_unspaced(word) and not self._tokenizer.decode(ids[:1]).strip() :
        ]

    def _first_encodable(self, *texts: str) -> list[int]:
        encoded = (self._tokenizer.encode(text, add_special_tokens=False).ids for text in texts)
        return next(filter(None, encoded), [])


@dataclass(frozen=True)
class Padded:
    """Windows side by side. `heads` and `ends` index the flattened `ids`, word by word."""

    ids: Ints
    mask: Ints
    heads: Ints
    ends: Ints

    @classmethod
    def of(cls, windows: Sequence[Window], pad_id: int) -> "Padded":
        width = max(len(window.ids) for window in windows)
        ids = np.full((len(windows), width), pad_id, dtype=np.int64)
        mask = np.zeros_like(ids)
        for row, window in enumerate(windows):
            ids[row, : len(window.ids)] = window.ids
            mask[row, : len(window.ids)] = 1
        places = [np.array([w.heads, w.ends]) + row * width for row, w in enumerate(windows)]
        return cls(ids, mask, *np.concatenate(places, axis=1))

    def later_subwords(self) -> tuple[Ints, Ints]:
        """Give the place of every subword that continues a word, and the number of that word."""
        spans = enumerate(zip(self.heads, self.ends, strict=True))
        pairs = [(at, word) for word, (head, end) in spans for at in range(head + 1, end)]
        places, words = np.array(pairs, np.int64).reshape(-1, 2).T
        return places, words
