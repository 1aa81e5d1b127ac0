"""A language's small words: from packages, then `languages/`, then the user's own file."""

from collections.abc import Iterable
from functools import cache
from importlib import import_module
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

import msgspec
from msgspec import Struct

from corpora.io import StrPath, TomlFile

# Parts of names in any language: "Ursula von der Leyen", "Marks & Spencer".
PARTICLES = frozenset(
    ("&", "-", "de", "del", "della", "der", "den", "da", "di", "do", "dos", "du", "la", "le")
) | frozenset(("van", "von", "al", "el", "bin", "ibn", "·", "・"))
# Letters with marks that an alphabet counts as letters of their own.
_LETTERS = {
    **dict.fromkeys(("sv", "fi", "et", "de"), "åäöõü"),
    **dict.fromkeys(("da", "nb", "nn", "no"), "åø"),
    **dict.fromkeys(("tr", "az"), "çğıöşü"),
    **dict.fromkeys(("cs", "sk", "sl", "hr", "bs", "lt", "lv"), "čćđěňřšťžāēīūąęėįų"),
    **dict.fromkeys(("ru", "uk", "be", "bg"), "йїў"),
    **dict.fromkeys(("es", "gl", "eu"), "ñ"),
    "pl": "ąćęłńóśźż",
    "hu": "áéíóöőúüű",
    "ro": "ăâîșțşţ",
    "vi": "đàáảãạăằắẳẵặâầấẩẫậèéẻẽẹêềếểễệìíỉĩịòóỏõọôồốổỗộơờớởỡợùúủũụưừứửữựỳýỷỹỵ",
}
_SHORT_LETTERS = 3


class Language(Struct, frozen=True, forbid_unknown_fields=True):
    """The keys of a language file; `languages/en.toml` explains them."""

    code: str = ""
    capitalises_nouns: bool = False
    connectors: frozenset[str] = frozenset()
    joiners: frozenset[str] = frozenset()
    articles: frozenset[str] = frozenset()
    function_words: frozenset[str] = frozenset()
    auxiliaries: frozenset[str] = frozenset()
    calendar: frozenset[str] = frozenset()
    salutations: frozenset[str] = frozenset()
    titles: frozenset[str] = frozenset()
    titles_in_names: frozenset[str] = frozenset()
    title_modifiers: frozenset[str] = frozenset()
    conjunctions: frozenset[str] = frozenset()
    binders: frozenset[str] = frozenset()
    in_titles: frozenset[str] = frozenset()
    letters: frozenset[str] = frozenset()
    prefixes: frozenset[str] = frozenset()
    suffixes: frozenset[str] = frozenset()
    rivals: tuple[str, ...] = ()
    background: tuple[str, ...] = ()
    prompts: dict[str, str] = {}

    @property
    def is_english(self) -> bool:
        return self.code.partition("-")[0] == "en"


def language_of(code: str, own_file: StrPath | None = None) -> Language:
    """The words of `own_file` are added to those that the language has."""
    return _with_file(_shipped(code), Path(own_file)) if own_file else _shipped(code)


@cache
def _shipped(code: str) -> Language:
    base = code.partition("-")[0]
    language = Language(code) if base == "en" else _from_packages(code, base)
    file = Path(str(files("kbmatch.text") / "languages" / f"{base}.toml"))
    language = _with_file(language, file) if file.is_file() else language
    return language if language.connectors else _with_likely_words(language, base)


def _with_likely_words(language: Language, base: str) -> Language:
    """Where nobody has listed a language's titles and joining words, packages have most."""
    from babel import Locale, localedata

    lists = Locale.parse(base).list_patterns if localedata.exists(base) else {}
    patterns = (lists.get(kind, {}).get("2", "") for kind in ("standard", "or"))
    conjunctions = {word for one in patterns for word in one.split() if word.isalpha()}
    people = import_module("faker.providers.person")
    locales = (one.name for one in iter_modules(people.__path__) if one.name.startswith(f"{base}_"))
    providers = [vars(import_module(f"{people.__name__}.{name}").Provider) for name in locales]
    listed = (some[key] for some in providers for key in some if key.startswith("prefixes"))
    titles = {title for some in listed if isinstance(some, Iterable) for title in some}
    short = {word for word in language.function_words if len(word) <= _SHORT_LETTERS}
    return msgspec.structs.replace(
        language,
        conjunctions=frozenset(conjunctions),
        connectors=frozenset(word for word in short | conjunctions if word != word.upper()),
        titles=frozenset(title.lower().removesuffix(".") for title in titles if " " not in title),
    )


def _from_packages(code: str, base: str) -> Language:
    """The guesser's questions and its types' nouns are in English, whatever the text is in."""
    from babel import Locale, UnknownLocaleError

    lists = f"spacy.lang.{base}"
    has_list = find_spec("spacy") and find_spec(lists) and find_spec(f"{lists}.stop_words")
    small = import_module(f"{lists}.stop_words").STOP_WORDS if has_list else ()
    try:
        locale = Locale.parse(base)
        tables = [
            own[use]["wide"]
            for own in (locale.months, locale.days)
            for use in ("format", "stand-alone")
        ]
    except (UnknownLocaleError, ValueError):
        tables = []
    english = _shipped("en")
    return Language(
        code,
        function_words=frozenset(map(str.lower, small)),
        calendar=frozenset(name.lower() for table in tables for name in table.values()),
        letters=frozenset(_LETTERS.get(base, "")),
        background=english.background,
        prompts=english.prompts,
    )


def _with_file(language: Language, path: Path) -> Language:
    toml = TomlFile.read(path)
    given = toml.convert(toml.data, Language)
    changes: dict[str, Any] = {}
    for key in toml.data.keys() - {"code"}:
        old, new = getattr(language, key), getattr(given, key)
        if isinstance(new, frozenset):
            new = old | {word.lower().removesuffix(".") for word in new}
        changes[key] = old | new if isinstance(new, dict) else new
    return msgspec.structs.replace(language, **changes)
