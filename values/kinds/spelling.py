"""Parts for the kinds' regular expressions."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import regex

if TYPE_CHECKING:
    from babel import Locale

Spelling = tuple[str, float | Callable[[str], float]]
"""A pattern, and its score or a check that gives one. A group named `value` narrows the match."""

DASH = r"(?: ?[-–] ?)"
"""Tokenised text has spaces around its marks."""


def any_of(words: Iterable[str]) -> str:
    """The longest come first, so that none hides another."""
    ordered = sorted(set(filter(None, words)), key=lambda word: (-len(word), word))
    return f"(?:{'|'.join(map(regex.escape, ordered)) or '(?!)'})"


def locale_of(language: str) -> "Locale":
    from babel import Locale, localedata

    base = language.partition("-")[0]
    return Locale.parse(base if localedata.exists(base) else "en")


def region_of(language: str) -> str:
    """Give the country that a code names, or else the language's likeliest."""
    from babel.core import get_global

    base, _, region = language.partition("-")
    likeliest = str(get_global("likely_subtags").get(base, "en_US")).rpartition("_")[2]
    return region.upper() if len(region) == 2 else likeliest
