"""How common a word is in a language at large, whatever the corpus."""

import math
from functools import cache


def zipf(word: str, language: str) -> float:
    """Give the log10 of a word's uses in a billion: 7 for "the", 3 or less for a rare word."""
    return math.log10(_frequencies(language.partition("-")[0]).get(word, 1e-9)) + 9


def languages() -> list[str]:
    import wordfreq

    return list(wordfreq.available_languages("small"))


@cache
def _frequencies(language: str) -> dict[str, float]:
    import wordfreq

    return wordfreq.get_frequency_dict(language, "small") if language in languages() else {}


def is_frequent(word: str, language: str) -> bool:
    return zipf(word, language) > 3.5
