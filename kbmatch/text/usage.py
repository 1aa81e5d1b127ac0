"""The corpus as evidence: how each word is usually cased, and which phrases occur.

Both are hashed into tables of a fixed size, so memory does not grow with the corpus.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

from corpora.text import plain
from gazetteers.store import pieces
from kbmatch.text.language import Language
from kbmatch.text.spellings import loose_units, variants

_CASE_SLOTS = 1 << 22
_PHRASE_BITS = 1 << 26
_MAX_COUNT = 255
_OPENERS = frozenset((*"\"'`“‘:—–-.!?*•¿¡«„", "``", "--"))


def opens(tokens: Sequence[str], index: int) -> bool:
    """Say whether any word would be capitalised here."""
    if index == 0 or tokens[index - 1] in _OPENERS:
        return True
    return index == 1 and not tokens[0].isalnum() and len(tokens[0]) < 2


def _stems(parts: list[str]) -> list[str]:
    """A term's plural and hyphenated forms must pass the filter too."""
    return [part.rstrip("seiy") for part in parts if part != "-"]


def _hash(text: str) -> int:
    return crc32(text.encode(errors="replace"))


@lru_cache(maxsize=20_000)
def _slot(word: str) -> int:
    return _hash(word.lower() if word.isascii() else "".join(pieces(plain(word)))) % _CASE_SLOTS


@dataclass
class Tally:
    """What one chunk of sentences adds to the tables."""

    lower: Counter[int] = field(default_factory=Counter)
    capital: Counter[int] = field(default_factory=Counter)
    phrases: set[int] = field(default_factory=set)

    @classmethod
    def of(cls, sentences: Iterable[Sequence[str]], with_phrases: bool) -> "Tally":
        words, capitalised, phrases = Counter[str](), Counter[str](), set[str]()
        for tokens in sentences:
            words.update(tokens)
            capitalised.update(
                t for i, t in enumerate(tokens) if t.istitle() and not opens(tokens, i)
            )
            if with_phrases:
                parts = pieces(text := " ".join(tokens))
                parts = _stems(parts if text.isascii() else loose_units(" ".join(parts)))
                phrases.update(parts, map(" ".join, pairwise(parts)))
        tally = cls(phrases={_hash(phrase) % _PHRASE_BITS for phrase in phrases})
        for word, count in words.items():
            if word.islower():
                tally.lower[_slot(word)] += count
        for word, count in capitalised.items():
            tally.capital[_slot(word)] += count
        return tally


class Usage:
    def __init__(self) -> None:
        self._lower = bytearray(_CASE_SLOTS)
        self._capital = bytearray(_CASE_SLOTS)

    def add(self, tally: Tally) -> None:
        for slot in tally.lower.keys() | tally.capital.keys():
            lower = self._lower[slot] + tally.lower[slot]
            capital = self._capital[slot] + tally.capital[slot]
            # Scale both down together: only their ratio matters.
            scale = min(1.0, _MAX_COUNT / max(lower, capital))
            self._lower[slot], self._capital[slot] = round(lower * scale), round(capital * scale)

    def counts(self, word: str) -> tuple[int, int]:
        """Give how often a word is in lower case, and how often capitalised in mid-sentence."""
        slot = _slot(word)
        return self._lower[slot], self._capital[slot]


class Phrases:
    """A Bloom filter of the corpus's pieces and pairs of pieces."""

    def __init__(self) -> None:
        self._bits = bytearray(_PHRASE_BITS // 8)

    def add(self, tally: Tally) -> None:
        for bit in tally.phrases:
            self._bits[bit >> 3] |= 1 << (bit & 7)

    def may_occur_inflected(self, language: Language, key: str) -> bool:
        forms = variants(key, language) if language.prefixes or language.suffixes else ()
        return self.may_occur(key) or any(self.may_occur(form) for form, *_ in forms)

    def may_occur(self, key: str) -> bool:
        parts = _stems(loose_units(key))
        for phrase in map(" ".join, pairwise(parts)) if len(parts) > 1 else parts:
            bit = _hash(phrase) % _PHRASE_BITS
            if not self._bits[bit >> 3] & 1 << (bit & 7):
                return False
        return True
