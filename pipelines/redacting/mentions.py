"""Every mention of what was found in a document, and the text without them."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

import regex

from corpora.text import UNSPACED, is_unspaced, plain

_PIECE = regex.compile(rf"[\w--[_{UNSPACED}]]+|\S", regex.VERSION1)
_SURE = 0.5
_LEAST_LETTERS = 3
_END = ""


class Mention(NamedTuple):
    """Characters of a text."""

    start: int
    end: int
    label: str


class Names:
    """A document's names. A part of a person's name, such as the surname, is one too."""

    def __init__(self, people: Collection[str]) -> None:
        self._people = people
        self._trie: dict[str, Any] = {}
        self._parts: dict[str, str] = {}

    def add(self, text: str, label: str, score: float) -> None:
        """A doubtful or tiny find is removed where it stands, and nowhere else."""
        if score < _SURE or (len(text) < _LEAST_LETTERS and not is_unspaced(text)):
            return
        node, words = self._trie, _PIECE.findall(text)
        for word in words:
            node = node.setdefault(_folded(word), {})
        node.setdefault(_END, label)
        if label in self._people:
            long_ones = (word for word in words if len(word) >= _LEAST_LETTERS and word.isalpha())
            self._parts |= {_folded(word): label for word in long_ones if word[0].isupper()}

    def mentions(self, text: str) -> Iterator[Mention]:
        """Whole names count in any letter case, and their parts only with a capital."""
        found = list(_PIECE.finditer(text)) if self._trie else []
        keys = [_folded(piece[0]) for piece in found]
        for first, piece in enumerate(found):
            if keys[first] in self._parts and piece[0][0].isupper():
                yield Mention(*piece.span(), self._parts[keys[first]])
            node, last = self._trie, first
            while last < len(keys) and keys[last] in node:
                node, last = node[keys[last]], last + 1
                if _END in node:
                    yield Mention(piece.start(), found[last - 1].end(), node[_END])


def _folded(piece: str) -> str:
    """Fold letter case, accents and typography."""
    letters = unicodedata.normalize("NFKD", plain(piece)).casefold()
    return re.sub("[\u0300-\u036f]", "", letters) or piece


def merged(mentions: Iterable[Mention]) -> list[Mention]:
    """Mentions that overlap or touch become one, of the first and longest one's type."""
    kept: list[Mention] = []
    for mention in sorted(mentions, key=lambda one: (one.start, -one.end)):
        if kept and mention.start <= kept[-1].end:
            kept[-1] = kept[-1]._replace(end=max(kept[-1].end, mention.end))
        else:
            kept.append(mention)
    return kept


def without(text: str, mentions: Iterable[Mention]) -> str:
    """A name that runs over a line's end leaves that end, so that the lines stay as many."""
    parts, position = [], 0
    for start, end, label in mentions:
        parts += [text[position:start], f"[{label}]", *re.findall(r"\r?\n", text[start:end])]
        position = end
    return "".join([*parts, text[position:]])
