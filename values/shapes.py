"""The shape of a code: from `INC-20417` to the others like it."""

import re
from functools import lru_cache

_RUN = re.compile(r"[^\W\d_]+|\d+|.", re.DOTALL)
_HEX = re.compile(r"[0-9a-fA-F]{12,}")
_INNER_MARK = re.compile(r"\w[._/:@\\]+\w|^[#@$]\w|\w\(\)$")
_PREFIX = re.compile(r"[^\W\d_]{2,}[-_#/:]?(?=\d)|[#](?=\d)")


def is_code(example: str) -> bool:
    """Tell `INC-9`, `update.exe` and `1 1/2` from `Emotet`, `self-taught` and `24 hours`."""
    words = example.split()
    if len(words) > 1 and any(word.isalpha() and not word.isupper() for word in words):
        return False
    return any(map(str.isdigit, example)) or bool(_INNER_MARK.search(example))


@lru_cache(maxsize=50_000)
def shape_of(text: str, keeps_letters: bool = False) -> str:
    """`Oslo 2024` has the shape `Aa 0`, or with its letters `oslo 0`."""
    if _HEX.fullmatch(text):
        return "hex"
    shapes = []
    for run in _RUN.findall(text):
        if not run.isalpha():
            shapes.append("0" if run.isnumeric() else run)
        elif keeps_letters:
            shapes.append(run.lower())
        else:
            tail = "" if run.isupper() else "a" if run[1:] == run[1:].lower() else "aA"
            shapes.append("A" * run[0].isupper() + tail)
    return "".join(shapes)


def shape_pattern(example: str) -> str:
    """Any letters of the same case, any digits, and the same marks. Dotted parts may repeat."""
    if _HEX.fullmatch(example):
        return rf"[0-9a-fA-F]{{{len(example)}}}"
    if re.fullmatch(r"[a-z]\w*(\.[a-z]\w*){2,}", example):
        return r"[a-z]\w*(?:\.[A-Za-z]\w*){2,}"
    if ending := re.fullmatch(r"[\w-]+(\.[a-z]{2,4})", example):
        return rf"\w[\w-]*{re.escape(ending[1])}"
    return "".join(map(_run_pattern, _RUN.findall(example)))


def prefixed_pattern(example: str) -> str | None:
    """A prefix, as in `INC-20417` or `#12`, makes a code unmistakable."""
    if not (prefix := _PREFIX.match(example)) or _HEX.fullmatch(example):
        return None
    rest = example[prefix.end() :]
    is_name = prefix[0].isalpha() and len(rest) < 3  # "MP3", "Log4j"
    return (
        None if is_name else re.escape(prefix[0]) + "".join(map(_run_pattern, _RUN.findall(rest)))
    )


def _run_pattern(run: str) -> str:
    if run.isdigit():
        return r"\d+"
    if run.isalpha():
        return "[A-Z]+" if run.isupper() else "[a-z]+" if run.islower() else "[A-Za-z]+"
    return re.escape(run)
