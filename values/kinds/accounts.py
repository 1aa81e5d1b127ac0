"""Numbers that stand for a person or an account. The checks are stdnum's and phonenumbers'."""

import re
from functools import partial

from values.kinds.spelling import DASH, Spelling, region_of

_NO_PHONE = re.compile(
    r"(19|20)\d\d ?[-.] ?(\d\d ?[-.] ?\d\d|(19|20)\d\d)|\d\d? ?[-.] ?\d\d? ?[-.] ?(19|20)\d\d"
    r"|\d{3} ?- ?\d\d ?- ?\d{4}|\d{1,3}(\.\d{1,3}){3}|\d+\.\d+"
)


def phone(language: str) -> list[Spelling]:
    group = r"(?:\( ?\d{1,4} ?\)|\d{1,15})"
    between = rf"(?:{DASH}|[ .]|(?<=\))|(?=\())"
    extension = r"(?: ?(?:x|ext\.? ?)\d{1,6})?"
    pattern = rf"(?:\+ ?)?{group}(?:{between}{group}){{0,6}}{extension}"
    return [(pattern, partial(_phone, region_of(language)))]


def card(_: str) -> list[Spelling]:
    from stdnum import luhn

    def check(text: str) -> float:
        return 1 if luhn.is_valid(_digits(text)) and text[0] != "0" else 0.3

    return [
        (rf"\d{{4}}(?:(?: |{DASH})\d{{4,6}}){{2}}(?:(?: |{DASH})\d{{3,4}})?|\d{{12,19}}", check)
    ]


def iban(_: str) -> list[Spelling]:
    from stdnum import iban as checker

    def check(text: str) -> float:
        return 1 if checker.is_valid(text, check_country=False) else 0.5

    grouped = r"[A-Z]{2}\d\d(?: [A-Z\d]{4}){2,7}(?: (?:\d[A-Z\d]{0,2}|[A-Z]\d\d?))?"
    return [(rf"{grouped}|(?i:[A-Z]{{2}}\d\d[A-Z\d]{{11,30}})", check)]


def ssn(_: str) -> list[Spelling]:
    from stdnum.us import ssn as checker

    pattern = rf"\d{{3}}{DASH}\d\d{DASH}\d{{4}}"
    return [(pattern, lambda text: 1 if checker.is_valid(_digits(text)) else 0.6), (r"\d{9}", 0.3)]


def identifier(_: str) -> list[Spelling]:
    """Any code may be one, so it takes the type's own words beside it to be sure."""
    return [(r"#\d+|(?=[\w-]{0,30}\d)(?=[\w-]{4})[A-Z\d]+(?:[-/][A-Z\d]+){0,6}", 0.2)]


def _phone(region: str, text: str) -> float:
    import phonenumbers

    if not 7 <= len(_digits(text.partition("x")[0])) <= 15 or _NO_PHONE.fullmatch(text):
        return 0
    try:
        number = phonenumbers.parse(text, region)
    except phonenumbers.NumberParseException:
        return 0.5
    if text.isdigit():
        return 0.6 if phonenumbers.is_valid_number(number) else 0.35
    is_dialled = text.startswith("+") and phonenumbers.is_possible_number(number)
    is_punctuated = bool(re.search(r"[-(.]", text))
    if is_dialled or (is_punctuated and phonenumbers.is_valid_number(number)):
        return 1
    return 0.8 if is_punctuated or text.count(" ") > 1 or text[0] == "0" else 0.5


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text))
