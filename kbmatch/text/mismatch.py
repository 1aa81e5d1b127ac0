"""Hints that a corpus is not what the options say."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from corpora import Sentence
from corpora.runtime import log
from kbmatch.text.frequency import languages, zipf
from kbmatch.text.language import Language

_ENOUGH_WORDS, _WORDS_READ = 30, 2_000
# Running text has several times this share of function words.
_FEW_SMALL_WORDS = 0.12
_CLEAR_LEAD = 1.5


def is_in_lower_case(sample: Sequence[Sentence]) -> bool:
    return sum(own.text.islower() for own in sample) > 0.8 * len(sample)


def warn_of_another_language(sample: Sequence[Sentence], language: Language) -> None:
    words = [token.lower() for own in sample for token in own.tokens if token[:1].isalpha()][
        :_WORDS_READ
    ]
    small = sum(count for word, count in Counter(words).items() if word in language.function_words)
    if len(words) < _ENOUGH_WORDS or small > _FEW_SMALL_WORDS * len(words):
        return
    fits = {code: fmean(zipf(word, code) for word in words) for code in languages()}
    best, own = max(fits, key=fits.__getitem__), language.code.partition("-")[0]
    if own in fits and fits[best] > fits[own] + _CLEAR_LEAD:
        log.warning("The text does not look like %s. Should it be --language %s?", own, best)
