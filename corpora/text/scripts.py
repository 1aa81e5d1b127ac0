"""Scripts that put no space between words. Each of their characters is a token."""

import re

# Thai, Lao, Burmese, Khmer, the kana and the Han characters.
UNSPACED = (
    "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30ff"
    "\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003134f"
)

_CHARACTER = re.compile(f"[{UNSPACED}]")
_UNIT = re.compile(f"[{UNSPACED}]|[^ {UNSPACED}]+")
_GAP = re.compile(f"(?<=[{UNSPACED}·]) (?=[{UNSPACED}·])")


def is_unspaced(token: str) -> bool:
    return not token.isascii() and _CHARACTER.match(token) is not None


def units(text: str) -> list[str]:
    """Cut at spaces, and around each character of these scripts."""
    return text.split(" ") if text.isascii() else _UNIT.findall(text)


def closed_up(text: str) -> str:
    """Remove the spaces that only tokenising put there."""
    return text if text.isascii() else _GAP.sub("", text)
