"""What a `--kb` or `--from` argument means."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Literal

from corpora import BondnerError
from corpora.io import STANDARD_INPUT, StrPath, format_suffix
from corpora.runtime import log
from corpora.text import LANGUAGE_CODE
from gazetteers.sources.termlists import read_term_table, read_terms_of_type
from gazetteers.sources.terms import Term
from gazetteers.sources.vocabularies import RDF_SYNTAXES, Reader, reader_for
from gazetteers.typesets import TypeSet, type_name_fault

Kind = Literal["builtin", "wikidata", "gazetteer", "dump", "terms", "tagger"]

_BY_SUFFIX: dict[str, Kind] = {
    **dict.fromkeys((".db", ".sqlite", ".sqlite3"), "gazetteer"),
    **dict.fromkeys((".csv", ".tsv", ".obo", *RDF_SYNTAXES), "terms"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson", ".nt"), "dump"),
}


@dataclass(frozen=True)
class SourceSpec:
    """`location` is a path or a URL; `type` is set for a list of one type's terms."""

    kind: Kind
    location: str = ""
    type: str | None = None

    @classmethod
    def parse(cls, argument: StrPath) -> "SourceSpec":
        text = str(argument)
        if text in ("builtin", "wikidata"):
            return cls("builtin" if text == "builtin" else "wikidata")
        if text == STANDARD_INPUT or re.match(r"https?://", text):
            return cls("dump", text)
        if re.match(r"(spacy|hf|gliner):.", text):
            return cls("tagger", text)
        type_name, typed, path = text.partition("=")
        if typed and not Path(text).is_file():
            if fault := type_name_fault(type_name):
                raise BondnerError(fault)
            spec = cls("terms", str(Path(path).expanduser()), type_name)
        elif kind := _BY_SUFFIX.get(format_suffix(text)):
            spec = cls(kind, text)
        else:
            raise BondnerError(
                f"unknown source {text!r}. Use builtin, wikidata, a gazetteer (.db), a dump "
                "(.json, .nt), terms (.csv, .tsv, .jsonl, .obo, .ttl, .rdf), TYPE=terms.txt, "
                "or a tagger (spacy:NAME, hf:NAME, gliner:NAME)"
            )
        if not Path(spec.location).is_file():
            raise BondnerError(f"{spec.location}: no such file")
        return cls("terms", text) if spec.kind == "dump" and reader_for(text) else spec

    @property
    def is_url(self) -> bool:
        return self.location.startswith(("http://", "https://"))

    @property
    def name(self) -> str:
        if self.location == STANDARD_INPUT:
            return "stdin"
        if self.kind == "tagger":
            return PureWindowsPath(self.location.partition(":")[2]).name
        return self.location.partition("?")[0].replace("\\", "/").rpartition("/")[2] or self.kind

    @property
    def origin(self) -> str:
        return shareable(self.location)

    def fingerprint(self) -> str:
        """Changes when the file does."""
        if self.kind == "tagger":
            folder = Path(self.location.partition(":")[2])
            inside = sorted(folder.rglob("*")) if folder.is_dir() else []
            return repr((self.location, [file.stat().st_mtime_ns for file in inside]))
        if not self.location or self.is_url or self.location == STANDARD_INPUT:
            return repr(self)
        path = Path(self.location).resolve()
        if not path.is_file():
            raise BondnerError(f"{self.location}: no such file")
        return f"{self.type} {path} {path.stat().st_size} {path.stat().st_mtime_ns}"

    def terms(self, types: TypeSet, language: str = "en") -> Iterator[Term]:
        if reader := reader_for(self.location):
            return self._vocabulary(reader, types, language)
        if self.type is None:
            return read_term_table(self.location, types)
        return read_terms_of_type(self.location, types.own_name(self.type))

    def _vocabulary(self, reader: Reader, types: TypeSet, language: str) -> Iterator[Term]:
        """Where neither the user nor the file names a type, the file's own name is the type."""
        stem = re.sub(r"\W+", "_", self.name.partition(".")[0]).lstrip("_0123456789") or "TERM"
        found = None
        for found in reader(self.location, stem, language):
            yield found._replace(type=types.own_name(self.type or found.type))
        if found is None:
            raise BondnerError(f"{self.location} gives no name in the language {language}")
        if not self.type and found.type == stem:
            log.warning("%s: its names get the type %s (TYPE=FILE overrules).", self.name, stem)


def shareable(location: str) -> str:
    """People pass gazetteers on, so these hold no folder, password or token."""
    if url := re.match(r"(https?://)(?:[^/]*@)?([^?#]*)", location):
        return url[1] + url[2]
    return PureWindowsPath(location).name  # It splits at either kind of slash.


def own_term_lists(types: TypeSet) -> list[SourceSpec]:
    """Give the lists that a type set names."""
    return [SourceSpec("terms", f, name) for name, kind in types.types.items() for f in kind.terms]


def check_language(language: str) -> None:
    if not re.fullmatch(LANGUAGE_CODE, language):
        raise BondnerError(f"{language!r} is not a language code, such as en, de or pt-br")
