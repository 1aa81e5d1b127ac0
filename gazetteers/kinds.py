"""Giving types the built-in kinds that their names, descriptions and examples call for."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from msgspec.structs import asdict, replace

from corpora.runtime import log
from gazetteers.typesets import DEFAULT, NAME_KINDS, EntityType, TypeSet, spaced
from values import VALUE_KINDS, find_kind, is_code, prefixed_pattern

_EXAMPLES = re.compile(r"\b(?:such as|like|for example|e\.g\.,?) (.+)", re.IGNORECASE)
_QUALIFIER = re.compile(r"[;(]|\. |\b(?:that|who|which|whose|such as|like|e\.g)\b")
_FILLERS = ("a", "an", "the", "other", "any", "its", "their")


def with_kinds(types: TypeSet, language: str) -> TypeSet:
    """A type with rules of its own gets only the kinds that it names."""
    completed = {}
    for name, given in types.types.items():
        kind = given if given.has_rules else _with_shapes(name, given)
        if kind.kind is None and not kind.has_rules and (kinds := _kinds_for(name, kind, language)):
            log.info('%s is of the kind %s; kind = "none" turns that off.', name, ", ".join(kinds))
            kind = replace(kind, kind=tuple(kinds))
        if {"date", "time"} <= {*kind.kinds} and "datetime" not in kind.kinds:
            kind = replace(kind, kind=("datetime", *kind.kinds))
        completed[name] = _with_names(kind)
    return replace(types, types=completed)


def kinds_called(label: str) -> list[str]:
    """Give the kind that another tool's label names, if any."""
    return list(filter(None, [_kind_called(spaced(label))]))


def _with_shapes(name: str, kind: EntityType) -> EntityType:
    """Codes in a description are examples too. If all have a prefix, they become patterns."""
    mentioned = _EXAMPLES.search(kind.description)
    parts = re.split(r", | or | and ", mentioned[1].rstrip(".)")) if mentioned else []
    examples = tuple(dict.fromkeys([*kind.examples, *filter(is_code, parts)]))
    patterns = tuple(dict.fromkeys(filter(None, map(prefixed_pattern, filter(is_code, examples)))))
    if patterns:
        log.info("%s also matches %s, as its examples do.", name, " and ".join(patterns))
    return replace(kind, examples=examples, patterns=patterns)


def _kinds_for(name: str, kind: EntityType, language: str) -> list[str]:
    description = kind.description.lower()
    if re.search(r"\bnot\b", description):
        return []
    parts = re.split(r",| or | and |:|/", _QUALIFIER.split(description)[0])
    named = [found for part in parts if (found := _kind_called(part))]
    if sum(part.split()[-1] in _words()["places"] for part in parts if part.strip()) > 1:
        named.append("place")
    by_name = _kind_called(spaced(name))
    if by_name and (not named or by_name in named):
        named.append(by_name)
    kinds = [*named, *(more for one in named for more in _words()["brings"].get(one, ()))]
    if not kind.examples:
        return list(dict.fromkeys(kinds))
    borne_out = {one for one in kinds for text in kind.examples if _is_of(one, text, language)}
    are_numbers = all(_is_of("number", text, language) for text in kind.examples)
    if are_numbers and borne_out <= {"quantity"}:  # A quantity would take in its unit.
        return ["number"]
    return list(dict.fromkeys(kinds)) if borne_out else []


def _kind_called(phrase: str) -> str | None:
    """Find the longest ending that names a kind, of the phrase or of its part before "of"."""
    words = [
        word for word in re.findall(r"[\w'-]+", phrase.replace("’", "'")) if word not in _FILLERS
    ]
    text = re.sub(r"^(?:full )?name of |(?<=person)'s (?=name)", "", " ".join(words))
    head = re.split(r" (?:of|for|in|on|at|from|to) ", text)[0]
    for whole in (text, text.removesuffix("s"), head):
        if whole in _words()["alone"]:
            return str(_words()["alone"][whole])
    endings = [text, *(head.split(" ", cut)[-1] for cut in range(head.count(" ") + 1))]
    singular = (form for ending in endings for form in (ending, ending.removesuffix("s")))
    return next(filter(None, map(_endings().get, singular)), None)


def _is_of(kind: str, example: str, language: str) -> bool:
    if kind not in VALUE_KINDS:
        return not example.islower()
    return any(end - start == len(example) for start, end, _ in find_kind(kind, example, language))


def _with_names(kind: EntityType) -> EntityType:
    """People, places and organisations get the default type set's classes and rules."""
    for name in (name for name in kind.kinds if name in NAME_KINDS):
        known = NAME_KINDS[name]
        usual = TypeSet.load(DEFAULT).types[known] if known else EntityType(demonyms=True)
        lacking = {key: value for key, value in asdict(usual).items() if not getattr(kind, key)}
        kind = replace(kind, **lacking)
    return kind


@cache
def _words() -> dict[str, Any]:
    return tomllib.loads((files("gazetteers") / "kinds.toml").read_text("utf-8"))


@cache
def _endings() -> dict[str, str]:
    return {phrase: kind for kind, phrases in _words()["endings"].items() for phrase in phrases}
