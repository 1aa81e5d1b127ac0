"""Addresses and names that computers use."""

import ipaddress
import mimetypes
from functools import cache
from typing import Any

from values.kinds.spelling import Spelling, any_of

_DOT = r"(?:\.| ?\[ ?\. ?\] ?|\(\.\))"  # Reports write `evil[.]com`, so that nobody clicks it.
_HOST = rf"(?<![\w@.-])(?:[\w-]{{1,63}}{_DOT}){{1,10}}[A-Za-z]{{2,24}}"
_TAIL = r"(?:[^\s<>\"]{0,2000}[\w/=])"
_PROGRAMS = "apk bat cfg conf dat db dex dll dmg exe ini jar log msi php ps1 so sys toml yaml yml"


def email(_: str) -> list[Spelling]:
    return [(r"\w[\w.+'-]{0,63}@[\w-]{1,63}(?:\.[\w-]{1,63})+", 1)]


def url(_: str) -> list[Spelling]:
    return [
        (rf"(?i:(?:h[tx]{{2}}ps?|s?ftp) ?: ?//|www\.){_TAIL}", 1),
        (
            rf"{_HOST}(?::\d+)?/{_TAIL}",
            lambda text: _host(text.partition("/")[0].partition(":")[0]),
        ),
    ]


def domain(_: str) -> list[Spelling]:
    return [(rf"{_HOST}(?![\w-]*@)", _host)]


def ip(_: str) -> list[Spelling]:
    return [
        (rf"\d{{1,3}}(?:{_DOT}\d{{1,3}}){{3}}(?:/\d\d?|:\d{{2,5}})?", _ip),
        (r"(?:[0-9a-fA-F]{0,4}:){2,7}[0-9a-fA-F]{1,4}", _ip),
    ]


def digest(_: str) -> list[Spelling]:
    lengths = "|".join(f"[0-9a-fA-F]{{{size}}}" for size in (128, 96, 64, 56, 40, 32))
    return [(lengths, 1), (r"(?=\w*\d)(?=\w*[a-fA-F])[0-9a-fA-F]{7,}", 0.6)]


def path(_: str) -> list[Spelling]:
    known = (ending[1:] for ending in mimetypes.MimeTypes().types_map[True] if len(ending) > 2)
    ending = any_of([*known, *_PROGRAMS.split()])
    return [
        (r"(?<![\w:/])(?:~|\.{1,2})?(?:/[\w.@%+-]*\w){2,}/?", 0.9),
        (r"(?:[A-Z]:|%\w+%|\\)(?:\\[\w.$%+-]*\w)+", 0.9),
        (rf"(?<![\w./-])(?:[\w.-]{{1,80}}/){{0,20}}\w[\w.-]{{0,80}}\.(?i:{ending})", 0.85),
    ]


def version(_: str) -> list[Spelling]:
    more = r"(?:[-+~]?[a-z]+\d+|-\d+|-(?:alpha|beta|rc|dev))?"
    return [
        (rf"[vV]\d+(?:\.\d+){{0,3}}{more}|\d{{1,3}}(?:\.(?:\d+|x)){{2,3}}{more}", 0.85),
        (rf"(?<=\p{{Lu}}\p{{L}}+ )\d{{1,3}}\.(?:\d+|x){more}", 0.6),
        (rf"\d{{1,3}}\.(?:\d+|x){more}", 0.3),
    ]


def _host(text: str) -> float:
    """Many a country's ending is a file's too, as in `setup.py`."""
    parts = _public_suffixes()(_without_guards(text))
    if not (parts.domain and parts.suffix):
        return 0
    return 1 if parts.suffix in ("com", "org", "net", "edu", "gov") else 0.7


def _ip(text: str) -> float:
    address = _without_guards(text).partition("/")[0]
    try:
        ipaddress.ip_address(address.partition(":")[0] if "." in address else address)
    except ValueError:
        return 0
    return 1


def _without_guards(text: str) -> str:
    return text.translate(dict.fromkeys(map(ord, "[]() ")))


@cache
def _public_suffixes() -> Any:
    from tldextract import TLDExtract

    return TLDExtract(cache_dir=None, suffix_list_urls=())  # Its own copy; nothing is fetched.
