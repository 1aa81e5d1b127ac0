"""N-Triples dumps, truthy or full. Their lines may come in any order."""

import re
from collections.abc import Collection

from corpora.text import language_tags
from gazetteers.sources.dumps.parsing import NAME_PROPERTIES, REDIRECT, BadLineError, add_name
from gazetteers.store.rows import Fact, Item, NameKind, Rows

_DIRECT = "http://www.wikidata.org/prop/direct/P"
_SITELINKS = "http://wikiba.se/ontology#sitelinks"
_DESCRIPTION = "http://schema.org/description"
_NAMES = {
    "http://www.w3.org/2000/01/rdf-schema#label": NameKind.LABEL,
    "http://www.w3.org/2004/02/skos/core#altLabel": NameKind.ALIAS,
    **{f"{_DIRECT}{property_id}": kind for property_id, kind in NAME_PROPERTIES.items()},
}
_ITEM = r"Q([1-9][0-9]{0,14})>"
_ENTITY = r"<http://www\.wikidata\.org/entity/"
# Full dumps put the sitelink count on the entity's data page.
_SUBJECT = rf"(?:{_ENTITY}|<https?://www\.wikidata\.org/wiki/Special:EntityData/){_ITEM}"
_NOT_A_TRIPLE = re.compile(rb"\n(?![ \t]*(?:[<_].*[>\"\w][ \t]*\.[ \t\r]*(?:#.*)?|#.*|\r?)$)", re.M)
_ESCAPE = re.compile(r"\\(u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8}|.?)")
_ESCAPED = dict(zip("tbnrf\"'\\", "\t\b\n\r\f\"'\\", strict=True))


class TripleParser:
    def __init__(self, language: str, properties: Collection[int]) -> None:
        self._facts = {f"{_DIRECT}{property_id}": property_id for property_id in properties}
        self._facts["http://www.w3.org/2002/07/owl#sameAs"] = REDIRECT
        wanted = "|".join(map(re.escape, [*_NAMES, *self._facts, _SITELINKS, _DESCRIPTION]))
        tags = "|".join(map(re.escape, language_tags(language)))
        literal = rf'"(.*)"(?:@((?i:{tags}))|\^\^<[^>]*>|)'
        pattern = rf"{_SUBJECT}[ \t]+<({wanted})>[ \t]+(?:{_ENTITY}{_ITEM}|{literal})[ \t]*\."
        self._triple = re.compile(pattern.encode())

    def parse(self, block: bytes) -> Rows:
        if bad := _NOT_A_TRIPLE.search(b"\n" + block):
            cause = "not an N-Triples line: the dump is truncated, or in another format"
            raise BadLineError(block.count(b"\n", 0, bad.start()), cause)
        rows = Rows()
        for match in self._triple.finditer(block):
            try:
                self._add(rows, match)
            except (ValueError, OverflowError) as error:
                raise BadLineError(block.count(b"\n", 0, match.start()), str(error)) from None
        return rows

    def _add(self, rows: Rows, match: re.Match[bytes]) -> None:
        subject, predicate_bytes, target, literal, language = match.groups()
        item, predicate = int(subject), predicate_bytes.decode()
        if target:
            if predicate in self._facts:
                rows.facts.append(Fact(item, self._facts[predicate], int(target)))
        elif predicate == _SITELINKS:
            if not literal.isdigit() or len(literal) > 8:
                raise ValueError("the sitelink count is not a count")
            rows.items.append(Item(item, int(literal) or None))
        elif language and predicate in _NAMES:
            add_name(rows, item, _unescaped(literal), _NAMES[predicate])
        elif language and predicate == _DESCRIPTION:
            rows.items.append(Item(item, None, None, _unescaped(literal)))


def _unescaped(literal: bytes) -> str:
    text = literal.decode()
    if "\\" not in text:
        return text
    # Some writers escape a character above U+FFFF as two surrogates.
    return _ESCAPE.sub(_character, text).encode("utf-16", "surrogatepass").decode("utf-16")


def _character(escape: re.Match[str]) -> str:
    if len(escape[1]) > 1:
        return chr(int(escape[1][1:], 16))
    if escape[1] not in _ESCAPED:
        raise ValueError(f"bad escape {escape[0]!r}")
    return _ESCAPED[escape[1]]
