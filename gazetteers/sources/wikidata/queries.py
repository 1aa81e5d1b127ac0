"""SPARQL 1.1 queries. Every pattern has a fixed predicate and constants in VALUES: no scans."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence

from corpora.text import language_tags
from gazetteers.store.rows import SUBCLASS_OF, NameKind

SITELINKS = "sitelinks"

_PREFIXES = """\
PREFIX wd: <http://www.wikidata.org/entity/>
PREFIX wdt: <http://www.wikidata.org/prop/direct/>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
PREFIX skos: <http://www.w3.org/2004/02/skos/core#>
PREFIX owl: <http://www.w3.org/2002/07/owl#>
PREFIX wikibase: <http://wikiba.se/ontology#>
"""
_NAME_PREDICATES = {
    NameKind.LABEL: "rdfs:label",
    NameKind.ALIAS: "skos:altLabel",
    NameKind.SHORT_NAME: "wdt:P1813",
    NameKind.DEMONYM: "wdt:P1549",
}
_ITEM_IRI = re.compile(r"http://www\.wikidata\.org/entity/Q([1-9][0-9]{0,14})")


def item_number(iri: str | None) -> int | None:
    """Read an item's IRI. Unknown values, properties and lexemes give None."""
    match = _ITEM_IRI.fullmatch(iri or "")
    return int(match[1]) if match else None


def can_ask(name: str) -> bool:
    # Engines may expand `\u` before they parse, so no backslash is safe. Labels stop at 250.
    return name.isprintable() and "\\" not in name and 0 < len(name) <= 250


def items_named(names: Sequence[str], language: str) -> str:
    tags = language_tags(language)
    literals = (f"{json.dumps(name, ensure_ascii=False)}@{tag}" for name in names for tag in tags)
    values = f"VALUES ?name {{ {' '.join(literals)} }}"
    links = "OPTIONAL { ?item wikibase:sitelinks ?links }"
    return _select("?item ?name ?via ?links", _name_patterns(values, links))


def names_of(items: Sequence[int], language: str) -> str:
    in_language = f"FILTER(LANG(?name) IN ({', '.join(map(json.dumps, language_tags(language)))}))"
    return _select("?item ?name ?via", _name_patterns(_values("?item", items), in_language))


def facts_of(items: Sequence[int], properties: Iterable[int]) -> str:
    values = _values("?item", items)
    patterns = [(str(p), f"{values} ?item wdt:P{p} ?value") for p in sorted(properties)]
    patterns.append((SITELINKS, f"{values} ?item wikibase:sitelinks ?value"))
    return _select("?item ?value ?via", patterns)


def parents_of(classes: Sequence[int]) -> str:
    """A redirect counts as an edge to its target."""
    values = _values("?item", classes)
    links = (f"{values} ?item {predicate} ?value" for predicate in ("wdt:P279", "owl:sameAs"))
    return _select("?item ?value ?via", [(str(SUBCLASS_OF), link) for link in links])


def holders(property_id: int, values: Sequence[int], paging: str) -> str:
    """Find the items that have one of the values for a property."""
    pattern = f"{_values('?value', values)} ?item wdt:P{property_id} ?value"
    return f"{_PREFIXES}SELECT ?item ?value WHERE {{ {pattern} }} {paging}"


def _name_patterns(values: str, condition: str = "") -> Iterable[tuple[str, str]]:
    predicates: Mapping[NameKind, str] = _NAME_PREDICATES
    return [(str(k.value), f"{values} ?item {p} ?name {condition}") for k, p in predicates.items()]


def _values(variable: str, items: Iterable[int]) -> str:
    return f"VALUES {variable} {{ {' '.join(f'wd:Q{item}' for item in items)} }}"


def _select(variables: str, patterns: Iterable[tuple[str, str]]) -> str:
    """Each branch repeats its VALUES, since some engines scan a UNION before they join it."""
    branches = "\nUNION ".join(
        f'{{ {pattern} BIND("{via}" AS ?via) }}' for via, pattern in patterns
    )
    return f"{_PREFIXES}SELECT {variables} WHERE {{\n{branches}\n}}"
