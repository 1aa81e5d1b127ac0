"""Type sets: which entities are wanted, and the rules that help to find them."""

import re
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from corpora import BondnerError
from corpora.io import StrPath, TomlFile
from corpora.runtime import quoted
from gazetteers.store.keys import name_key
from gazetteers.store.rows import BLOCK, INSTANCE_OF, MARKS, SCHOLARLY_ARTICLE, SUBCLASS_OF, number
from values import CHECKED_KINDS, VALUE_KINDS, is_code

DEFAULT = "conll"
PRESETS = Path(str(files("gazetteers") / "presets"))

NO_KIND = "none"
NAME_KINDS = {"person": "PER", "place": "LOC", "organisation": "ORG", "nationality": None}
"""The kinds that are names, and the type in the default set that says how to find each."""

_SMALL_WORDS = frozenset(
    "the and for not who how that what when where which whose with from such like other".split()  # noqa: SIM905
)
_VAGUE_WORDS = ("name", "number", "code", "kind", "type")
_ORGANISATION = "Q43229"
_PLACES = frozenset(("Q486972", "Q515", "Q6256"))  # Settlement, city, country.
_PERSON_TYPES = ("per", "person")
_USUAL_NAMES = {
    **dict.fromkeys((*_PERSON_TYPES, "people"), "PER"),
    **dict.fromkeys(("org", "organisation", "organization"), "ORG"),
    **dict.fromkeys(("loc", "location", "place"), "LOC"),
}


class Words(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """What a type adds to its keys of these names, for text in one language."""

    heads: tuple[str, ...] = ()
    first_words: tuple[str, ...] = ()
    titles: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()
    block: tuple[str, ...] = ()


class EntityType(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """One table under `[types]`.

    Args:
        description: What a member is, in English.
        instance_of: Q-ids of classes whose instances are members.
        subclass_of: Q-ids of classes that are members, with their subclasses.
        where: For each property, the values of which a member must have one.
        exclude: Q-ids of classes whose instances are no members.
        terms: Files of one term a line.
        match: Whether names count `anywhere`, or only at `candidates` that look like names.
        block: Names that never get this type.
        heads: Words that end a member's name, such as Inc.
        first_words: Words that open one, such as Mount.
        titles: Words that stand before one, and outside it.
        patterns: Regular expressions that a member matches.
        person: Apply the rules for people's names.
        demonyms: Take Norwegian and the like.
        teams: Take a town before a score for its team.
        extends: In a file, the preset's type that supplies the other keys.
        examples: A few members, as the text writes them.
        languages: Further words, by language.
        kind: The built-in kinds that it has, or `none`.
    """

    description: str = ""
    instance_of: tuple[str, ...] = ()
    subclass_of: tuple[str, ...] = ()
    where: dict[str, tuple[str, ...]] = {}
    exclude: tuple[str, ...] = ()
    terms: tuple[str, ...] = ()
    match: Literal["candidates", "anywhere"] | None = None
    block: tuple[str, ...] = ()
    heads: tuple[str, ...] = ()
    first_words: tuple[str, ...] = ()
    titles: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    person: bool = False
    demonyms: bool = False
    teams: bool = False
    extends: str | None = None
    examples: tuple[str, ...] = ()
    languages: dict[str, Words] = {}
    kind: str | tuple[str, ...] | None = None

    @property
    def kinds(self) -> tuple[str, ...]:
        named = (self.kind,) if isinstance(self.kind, str) else self.kind or ()
        return tuple(name for name in named if name != NO_KIND)

    @property
    def has_checks(self) -> bool:
        return not CHECKED_KINDS.isdisjoint(self.kinds)

    @property
    def is_of_values(self) -> bool:
        """Say whether patterns, shapes and kinds of value are all that it has to go by."""
        words = self.terms or self.heads or self.first_words or self.titles
        if self.selects_items or self.person or self.demonyms or words or "title" in self.kinds:
            return False
        return bool(self.kinds or self.patterns or any(map(is_code, self.examples)))

    @property
    def selects_items(self) -> bool:
        return bool(self.instance_of or self.subclass_of or self.where)

    @property
    def is_described(self) -> bool:
        return bool(self.description or self.examples)

    @property
    def has_rules(self) -> bool:
        """Say whether anything but a description and examples finds its names."""
        words = self.terms or self.heads or self.first_words or self.titles or self.patterns
        return bool(self.selects_items or words or self.person or self.demonyms)

    @property
    def is_of_places(self) -> bool:
        return not _PLACES.isdisjoint(self.instance_of)

    @property
    def classes(self) -> list[str]:
        values = (value for values in self.where.values() for value in values)
        return [*self.instance_of, *self.subclass_of, *values, *self.exclude]


class _File(Struct, forbid_unknown_fields=True):
    types: dict[str, dict[str, Any]] = {}
    exhaustive: bool = False


class TypeSet(Struct, frozen=True, omit_defaults=True):
    """The types that are wanted.

    Args:
        types: Each type by its name, in order of precedence.
        exhaustive: Whether nearly every proper name is of one of them.
        path: The file that they were read from.
    """

    types: dict[str, EntityType] = {}
    exhaustive: bool = False
    path: str | None = None

    @classmethod
    def load(cls, name: StrPath) -> "TypeSet":
        """Read a type set.

        Args:
            name: A TOML file, a preset's name, or types' names with commas between them.
        """
        if re.fullmatch(r"[^./\\]*,[^./\\]*", str(name)) and not Path(name).is_file():
            return cls.named(str(name).split(","))
        path = Path(name) if Path(name).is_file() else PRESETS / f"{str(name).lower()}.toml"
        if not path.is_file():
            presets = ", ".join(sorted(preset.stem for preset in PRESETS.glob("*.toml")))
            raise BondnerError(
                f"the type set {name} is neither a file nor a preset ({presets}). "
                'Types\' names need a comma: "dish, cuisine", or "dish,"'
            )
        toml = TomlFile.read(path)
        content = toml.convert(toml.data, _File)
        if not content.types:
            raise toml.error("no type is defined; add a table such as [types.drug]", "")
        types = {name: _read_type(toml, name, table) for name, table in content.types.items()}
        return cls(types, content.exhaustive, str(path))

    @classmethod
    def named(cls, names: Iterable[str]) -> "TypeSet":
        """Make types that have only their names to go by, unless a preset has the like."""
        types, usual = {}, cls.load(DEFAULT).types
        for words in filter(None, map(str.split, names)):
            name, like = "_".join(words), _USUAL_NAMES.get(" ".join(words).lower())
            if fault := _definition_fault(name):
                raise BondnerError(fault)
            types[name] = usual[like] if like else EntityType(description=" ".join(words))
        if not types:
            raise BondnerError('no type is named; write for example "dish, cuisine"')
        return cls(types)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "TypeSet":
        try:
            return msgspec.convert(stored, cls)
        except msgspec.ValidationError as error:
            raise BondnerError(f"the stored type set cannot be read ({error})") from None

    def as_json(self) -> dict[str, Any]:
        """For label files and models, which people pass on. So it names no file."""
        types = {name: replace(kind, terms=()) for name, kind in self.types.items()}
        stored = msgspec.json.encode(TypeSet(types, self.exhaustive))
        return msgspec.json.decode(stored, type=dict[str, Any])

    @property
    def properties(self) -> set[int]:
        """The properties that must be known of an item to tell its type."""
        conditions = (number(key) for kind in self.types.values() for key in kind.where)
        return {INSTANCE_OF, SUBCLASS_OF, *conditions}

    @property
    def wants_articles(self) -> bool:
        """Scholarly articles are a third of a dump, so a type must name their class."""
        return any(f"Q{SCHOLARLY_ARTICLE}" in kind.instance_of for kind in self.types.values())

    @property
    def is_preset(self) -> bool:
        return Path(self.path or "").parent == PRESETS

    @property
    def has_name_kinds(self) -> bool:
        return any(kind in NAME_KINDS for one in self.types.values() for kind in one.kinds)

    @property
    def shared_kinds(self) -> dict[str, list[str]]:
        """Give the kinds that several types name, each with those types."""
        types: dict[str, list[str]] = {}
        for name, one in self.types.items():
            for kind in one.kinds:
                types.setdefault(kind, []).append(name)
        return {kind: names for kind, names in types.items() if len(names) > 1}

    @property
    def blocks(self) -> dict[str, set[str]]:
        """For the key of each blocked name, the types that it may not have."""
        blocks: dict[str, set[str]] = {}
        for type_name, kind in self.types.items():
            for name in kind.block:
                blocks.setdefault(name_key(name), set()).add(type_name)
        return blocks

    def holding(self, kind: str) -> list[str]:
        """Give the types that are of a kind, by name or by their classes."""
        return [
            name
            for name, one in self.types.items()
            if kind in one.kinds
            or (kind == "person" and one.person)
            or (kind == "place" and one.is_of_places)
            or (kind == "organisation" and _ORGANISATION in one.instance_of)
            or (kind == "nationality" and one.demonyms)
        ]

    def words_of(self, name: str) -> set[str]:
        """Give the words of a type's name and description, without a plural's s."""
        words = re.findall(
            r"[^\W\d_]{3,}", f"{spaced(name)} {self.types[name].description}".lower()
        )
        return {word.removesuffix("s") for word in words if word not in _SMALL_WORDS}

    def telling_words(self, name: str) -> set[str]:
        """Give those of a type's words that no other type has."""
        others = (self.words_of(other) for other in self.types if other != name)
        return self.words_of(name).difference(*others, _VAGUE_WORDS)

    def in_language(self, code: str) -> "TypeSet":
        def own(kind: EntityType) -> EntityType:
            words = kind.languages.get(code) or kind.languages.get(code.partition("-")[0], Words())
            return replace(
                kind, **{key: getattr(kind, key) + more for key, more in asdict(words).items()}
            )

        return replace(self, types={name: own(kind) for name, kind in self.types.items()})

    def own_name(self, name: str) -> str:
        """Spell a type as this set does, whatever its letter case."""
        if name in self.types:
            return name
        return next((own for own in self.types if own.casefold() == name.casefold()), name)

    def including(self, names: Iterable[str]) -> "TypeSet":
        """Add the types that term lists bring."""
        result = self
        for name in names:
            if name not in MARKS and result.own_name(name) not in result.types:
                added = EntityType(person=name.lower() in _PERSON_TYPES)
                result = replace(result, types={**result.types, name: added})
        return result


def spaced(name: str) -> str:
    """Give a type's name as words: `dueDate` and `DUE_DATE` are "due date"."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).lower().strip()


def type_name_fault(name: str) -> str | None:
    if (
        not name[:1].isalpha()
        or not name.isprintable()
        or " " in name
        or "://" in name
        or len(name) > 100
    ):
        return f"{quoted(name)} cannot name a type: use one word, such as `political_party`"
    return None


def _definition_fault(name: str) -> str | None:
    return "O means no entity; it is no type" if name == BLOCK else type_name_fault(name)


def _read_type(toml: TomlFile, name: str, fields: dict[str, Any]) -> EntityType:
    table = f"types.{name}"
    if fault := _definition_fault(name):
        raise toml.error(fault, name)
    kind = toml.convert(fields, EntityType, table)
    if kind.extends is not None:
        preset, _, parent = kind.extends.partition(".")
        known = preset in {file.stem for file in PRESETS.glob("*.toml")}
        inherited = TypeSet.load(PRESETS / f"{preset}.toml").types.get(parent) if known else None
        if inherited is None:
            cause = f"{quoted(kind.extends)} is not a preset's type, such as 'conll.PER'"
            raise toml.error(cause, "extends", table)
        merged = {**msgspec.to_builtins(inherited), **fields, "extends": None}
        kind = toml.convert(merged, EntityType, table)
    _check(toml, table, kind)
    folder = Path(toml.path).parent
    return replace(kind, terms=tuple(str(folder / file) for file in kind.terms))


def _check(toml: TomlFile, table: str, kind: EntityType) -> None:
    for letter, ids in (("Q", kind.classes), ("P", list(kind.where))):
        for entity_id in ids:
            if not re.fullmatch(rf"{letter}[1-9][0-9]{{0,14}}", entity_id):
                cause = f"{quoted(entity_id)} is not a {letter}-id, such as {letter}106"
                raise toml.error(f"{cause}; `bondner types search` finds them", entity_id, table)
    for name in set(kind.kinds) - {*VALUE_KINDS, *NAME_KINDS}:
        known = ", ".join([*NAME_KINDS, *VALUE_KINDS, NO_KIND])
        raise toml.error(f"{quoted(name)} is no kind; these are: {known}", "kind", table)
    for pattern in kind.patterns:
        try:
            re.compile(f"(?:{pattern})")
        except (re.error, OverflowError, RecursionError) as error:
            raise toml.error(f"bad pattern {quoted(pattern)}: {error}", "patterns", table) from None
    for file in kind.terms:
        if "\0" in file or len(file) > 250 or not (Path(toml.path).parent / file).is_file():
            raise toml.error(f"the term list {quoted(file, 200)} does not exist", "terms", table)
