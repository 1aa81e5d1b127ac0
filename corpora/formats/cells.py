"""A spreadsheet's value as its cell shows it, but with dates and times in ISO 8601."""

import re
from datetime import datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal

_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_PART = re.compile(
    r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|([0#?][0#?,]*(?:\.[0#?]+)?|\.[0#?]+)|(.)'
)
_NO_PLAIN_NUMBER = re.compile(r"General|@|E[+-]|[?#0]/[?#\d]", re.IGNORECASE)
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)


def shown(value: object, number_format: str) -> str:
    if isinstance(value, str):
        text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value)
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(Decimal(repr(value)), number_format)
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value.date() if isinstance(value, datetime) and value.time() == time() else value)


def _number(value: Decimal, number_format: str) -> str:
    """Follow a format's zeros, grouping, percent sign and literal text, as in `000-00-0000`."""
    sections = number_format.split(";")
    has_own = value < 0 and len(sections) > 1
    parts = list(_PART.finditer(sections[has_own]))
    places = [part[4] for part in parts if part[4]]
    if not places or _NO_PLAIN_NUMBER.search(sections[has_own]):
        return f"{value.normalize():f}"
    whole, _, fraction = "".join(places).partition(".")
    size = abs(value) * 100 ** sum(part[5] == "%" for part in parts)
    size /= 1000 ** (len(whole) - len(whole.rstrip(",")))
    rounded = size.quantize(Decimal(1).scaleb(-len(fraction)), context=_EXACT)
    digits, _, decimals = f"{rounded:{',' * (',' in whole.rstrip(','))}f}".partition(".")
    decimals = decimals.rstrip("0").ljust(fraction.count("0"), "0")
    digits = digits.zfill(whole.count("0")) + f".{decimals}" * bool(decimals)
    pieces = []
    for part in reversed(parts):
        if part[4]:
            cut = -len(places.pop()) if len(places) > 1 else 0
            digits, last = digits[:cut], digits[cut:]
            pieces.append(last)
        else:
            pieces.append(part[1] or part[2] or part[3] or part[5] or "")
    return "-" * (value < 0 and not has_own) + "".join(reversed(pieces)).strip()
