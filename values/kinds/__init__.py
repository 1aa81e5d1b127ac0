"""The built-in kinds of value. Each is a few spellings, and how surely each is of that kind."""

from collections.abc import Callable, Iterator
from functools import cache

import regex

from values.kinds import accounts, addresses, amounts, dates, internet, words
from values.kinds.spelling import Spelling
from values.patterns import EDGE

VALUE_KINDS: dict[str, Callable[[str], list[Spelling]]] = {
    "date": dates.date,
    "time": dates.time,
    "datetime": dates.date_and_time,
    "money": amounts.money,
    "percent": amounts.percent,
    "number": amounts.number,
    "quantity": amounts.quantity,
    "unit": amounts.unit,
    "age": amounts.age,
    "email": internet.email,
    "url": internet.url,
    "domain": internet.domain,
    "ip": internet.ip,
    "hash": internet.digest,
    "path": internet.path,
    "version": internet.version,
    "phone": accounts.phone,
    "card": accounts.card,
    "iban": accounts.iban,
    "ssn": accounts.ssn,
    "id": accounts.identifier,
    "address": addresses.address,
    "postcode": addresses.postcode,
    "title": words.job_title,
    "colour": words.colour,
}

CHECKED_KINDS = frozenset(
    "date time datetime money percent email url domain ip hash phone card iban ssn".split()  # noqa: SIM905
)
"""Those with a spelling that leaves no doubt."""


def find_kind(kind: str, text: str, language: str) -> Iterator[tuple[int, int, float]]:
    """Give characters and scores. A score of 1 says that the value passed a check.

    The first spelling that fits some characters takes them.
    """
    taken = set[int]()
    for pattern, score in _compiled(kind, language):
        for match in pattern.finditer(text):
            start, end = match.span("value" if "value" in pattern.groupindex else 0)
            if not taken.isdisjoint(range(start, end)):
                continue
            if chance := score(text[start:end]) if callable(score) else score:
                taken.update(range(start, end))
                yield start, end, chance


@cache
def _compiled(
    kind: str, language: str
) -> list[tuple[regex.Pattern[str], float | Callable[[str], float]]]:
    return [
        (regex.compile(rf"{EDGE}(?:{pattern}){EDGE}"), score)
        for pattern, score in VALUE_KINDS[kind](language)
    ]
