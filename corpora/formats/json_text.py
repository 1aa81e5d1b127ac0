"""JSON as other programs write it."""

import json
import re
from itertools import accumulate

MAX_NESTING = 100
TOO_DEEP = f"JSON is nested deeper than the limit of {MAX_NESTING} levels"

_STRING = r'"(?:[^"\\]|\\.)*+"?'
_NO_NUMBER = re.compile(rf"({_STRING})|NaN|-?Infinity")
_HALF_CHARACTER = re.compile(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.IGNORECASE)
# Some tools split lines at these, even inside a string.
_LINE_SEPARATORS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def json_line(value: object) -> str:
    line = standard(json.dumps(value, ensure_ascii=False, default=str))
    return (line if line.isascii() else line.translate(_LINE_SEPARATORS)) + "\n"


def standard(line: str) -> str:
    """Python writes NaN, and text that was cut short may end in half an emoji."""
    if "NaN" in line or "Infinity" in line:
        line = _NO_NUMBER.sub(lambda match: match[1] or "null", line)
    if "\\ud" in line or "\\uD" in line:
        line = _HALF_CHARACTER.sub(lambda match: match[1] or "\ufffd", line)
    return line


def check_nesting(json_text: str) -> None:
    if json_text.count("[") + json_text.count("{") > MAX_NESTING:
        brackets = re.findall(r"[][{}]", re.sub(_STRING, "", json_text))
        if max(accumulate(1 if b in "[{" else -1 for b in brackets), default=0) > MAX_NESTING:
            raise ValueError(TOO_DEEP)
