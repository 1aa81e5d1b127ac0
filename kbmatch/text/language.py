"""A language's small words, from `languages/`."""

import tomllib
from functools import cache
from importlib.resources import files

import msgspec
from msgspec import Struct

# Parts of names in any language: "Ursula von der Leyen", "Marks & Spencer".
PARTICLES = frozenset(
    ("&", "-", "de", "del", "della", "der", "den", "da", "di", "do", "dos", "du", "la", "le")
) | frozenset(("van", "von", "al", "el", "bin", "ibn"))


class Language(Struct, frozen=True, forbid_unknown_fields=True):
    code: str
    connectors: frozenset[str] = frozenset()
    joiners: frozenset[str] = frozenset()
    articles: frozenset[str] = frozenset()
    function_words: frozenset[str] = frozenset()
    auxiliaries: frozenset[str] = frozenset()
    calendar: frozenset[str] = frozenset()
    titles: frozenset[str] = frozenset()
    titles_in_names: frozenset[str] = frozenset()
    title_modifiers: frozenset[str] = frozenset()
    conjunctions: frozenset[str] = frozenset()
    binders: frozenset[str] = frozenset()
    in_titles: frozenset[str] = frozenset()
    rivals: tuple[str, ...] = ()
    background: tuple[str, ...] = ()
    prompts: dict[str, str] = msgspec.field(
        default_factory=lambda: {"kind": "{context}. {name} is a{blank}."}
    )


@cache
def language_of(code: str) -> Language:
    """A language without a file relies on what the corpus shows of its words."""
    file = files("kbmatch.text") / "languages" / f"{code.partition('-')[0]}.toml"
    if not file.is_file():
        return Language(code)
    words = tomllib.loads(file.read_text(encoding="utf-8"))
    return msgspec.convert({"code": code, **words}, Language)
