"""Dates and times. The names of months and days are CLDR's, through Babel."""

import re

from values.kinds.spelling import DASH, Spelling, any_of, locale_of

_DAY = r"(?:[12]\d|3[01]|0?[1-9])"
_MONTH = r"(?:1[0-2]|0?[1-9])"
_YEAR = r"(?:1[5-9]|2[01])\d\d"
_CLOCK = r"(?:[01]?\d|2[0-4]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?"
_HALF = r"(?i:[ap]\.m\.|[ap]m)"
_TIME = rf"(?:{_CLOCK}(?: ?{_HALF})?(?: ?(?:Z|UTC|GMT|[A-Z][ESD]?[SDE]T))?|{_MONTH} ?{_HALF})"
_IN_FIGURES = (
    rf"{_YEAR}(?:{DASH}|[/.]){_MONTH}(?:{DASH}|[/.]){_DAY}(?:T{_CLOCK}Z?)?"
    rf"|{_DAY}(?:{DASH}|[/.]){_DAY}(?:{DASH}|[/.]){_YEAR}|{_DAY}/{_DAY}/\d\d"
    rf"|{_YEAR} ?年 ?{_MONTH} ?月(?: ?{_DAY} ?日)?"
)
_PERIOD = r"(?:day|week|month|year|decade)s?"


def date(language: str) -> list[Spelling]:
    months, days = _names(language, "months"), _names(language, "days", ["wide"])
    return [
        (_full_date(language), _real_date),
        (rf"{days}|(?i:today|yesterday|tomorrow)", 0.8),
        (rf"(?i:(?:last|next|this) (?:{_PERIOD}|weekend)|\d+ {_PERIOD} ago)", 0.6),
        (rf"(?<=(?i:in|since|until|by|from|of|year) ){_YEAR}s?", 0.8),
        (rf"(?<=\p{{L}} )(?=\p{{Lu}}\p{{L}}{{2}}){months}|{_YEAR}s?", 0.5),
    ]


def time(_: str) -> list[Spelling]:
    return [(_TIME, 1), (r"(?i:noon|midnight|tonight|\d\d? o['’]clock)", 0.7)]


def date_and_time(language: str) -> list[Spelling]:
    return [(rf"(?:{_full_date(language)})(?: ?,| at)? {_TIME}", 1)]


def _full_date(language: str) -> str:
    months, days = _names(language, "months"), _names(language, "days")
    day, of = rf"{_DAY}(?: ?(?:st|nd|rd|th|er)|\.(?= ))?", r"(?: (?:of|de|del|di))?"
    year = rf"(?:(?: ?,|{of}) {_YEAR})"
    in_words = (
        rf"{day}{of} {months}\.?{year}|{day}{of} {months}|{months}\.? {day}{year}?|{months}{year}"
        rf"|{_DAY}-{months}-\d\d(?:\d\d)?"
    )
    return rf"(?:{days}(?: ?,)? )?(?:{_IN_FIGURES}|{in_words})"


def _real_date(text: str) -> float:
    """In "2 may fail" and "13/13/2024", the parts fit and the whole does not."""
    if re.fullmatch(r"\d+ (may|mar|march)|(may|mar|march) \d+", text):
        return 0.3
    parts = re.fullmatch(r"(\d\d?) ?[-/.] ?(\d\d?) ?[-/.] ?\d+", text)
    return 0 if parts and min(map(int, parts.groups())) > 12 else 1


def _names(language: str, table: str, widths: list[str] | None = None) -> str:
    names = (
        name.rstrip(".")
        for locale in (locale_of(language), locale_of("en"))
        for use in ("format", "stand-alone")
        for width in widths or ["wide", "abbreviated"]
        for name in getattr(locale, table)[use][width].values()
    )
    return f"(?i:{any_of([*names, *['Sept'] * (table == 'months')])})"
