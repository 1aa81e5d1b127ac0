"""Other tools' lists of terms: spaCy's and Prodigy's patterns, OBO and SKOS."""

import logging
import re
from collections.abc import Callable, Iterator
from typing import Any

import msgspec
from msgspec import Struct

from corpora.io import StrPath, display_name, format_suffix, read_blocks, read_lines
from corpora.runtime import input_error, log, missing_extra
from gazetteers.sources.terms import Term, qid_in, term
from gazetteers.typesets import type_name_fault

Reader = Callable[[StrPath, str, str], Iterator[Term]]
"""Takes the file, the type where it names none, and the language."""

_BASE = "file:///"
"""What a relative IRI is resolved against."""
RDF_SYNTAXES = {".ttl": "turtle", ".nt": "nt", ".rdf": "xml", ".xml": "xml", ".skos": "xml"}
_LITERAL_KEYS = ("orth", "text", "lower", "norm", "lemma")
_SYNONYM = re.compile(r'"((?:[^"\\]|\\.)*)"\s*(\w*)')


class _Pattern(Struct):
    label: str
    pattern: str | list[dict[str, Any]]
    id: str | int | None = None


def reader_for(path: StrPath) -> Reader | None:
    """Two of these share their extensions with Wikidata's dumps, so the content decides."""
    suffix = format_suffix(path)
    if suffix == ".obo":
        return read_obo
    if suffix in RDF_SYNTAXES and suffix != ".nt":
        return read_skos
    head = next(read_blocks(path), b"").replace(b"\0", b"")
    if suffix == ".nt":
        is_dump = re.search(rb"(?m)^\W*<https?://(www\.wikidata\.org|wikiba\.se)/", head)
        return read_skos if b"skos/core#" in head and not is_dump else None
    is_pattern = re.match(rb'\W*\{(?=.*"label")(?=.*"pattern")(?!.*"claims")', head)
    return read_patterns if is_pattern and suffix in (".jsonl", ".ndjson", ".json") else None


def read_patterns(path: StrPath, _: str, __: str) -> Iterator[Term]:
    name, unlike_terms = display_name(path), 0
    for line, text in enumerate(read_lines(path), 1):
        if not text.strip():
            continue
        try:
            found = msgspec.json.decode(text, type=_Pattern)
        except (msgspec.MsgspecError, RecursionError) as error:
            raise input_error(
                name, line, f"this is not one of spaCy's patterns ({error})"
            ) from None
        if fault := type_name_fault(label := "_".join(found.label.split())):
            raise input_error(name, line, fault)
        words = (
            [found.pattern] if isinstance(found.pattern, str) else list(map(_word, found.pattern))
        )
        if words and all(map(str.strip, words)):
            yield term(path, line, " ".join(words), label, str(found.id or ""))
        else:
            unlike_terms += 1
    if unlike_terms:
        log.warning("%s: leaving out %d patterns that are not plain words.", name, unlike_terms)


def _word(token: dict[str, Any]) -> str:
    words = [value for key, value in token.items() if key.lower() in _LITERAL_KEYS]
    return words[0] if len(token) == len(words) == 1 and isinstance(words[0], str) else ""


def read_obo(path: StrPath, type_name: str, _: str) -> Iterator[Term]:
    """Obsolete terms are left out, and so are synonyms that are broader than their term."""
    try:
        from obonet.read import get_sections
    except ImportError:
        raise missing_extra(display_name(path), "ontologies") from None
    try:
        stanzas = get_sections(f"{line.strip()}\n" for line in read_lines(path))[1]
    except (ValueError, KeyError) as error:
        raise input_error(display_name(path), None, f"this is not an OBO file ({error})") from None
    for stanza in (own for own in stanzas if own.get("is_obsolete") != "true"):
        found = filter(None, map(_SYNONYM.match, stanza.get("synonym", ())))
        for text in [stanza.get("name"), *(own[1] for own in found if own[2].upper() != "BROAD")]:
            if text and text.strip():
                yield term(
                    path, None, re.sub(r"\\(.)", r"\1", text), type_name, stanza.get("id", "")
                )


def read_skos(path: StrPath, type_name: str, language: str) -> Iterator[Term]:
    try:
        from rdflib import OWL, RDF, SKOS, Graph, Literal, URIRef
    except ImportError:
        raise missing_extra(display_name(path), "ontologies") from None
    logging.getLogger("rdflib").setLevel(logging.ERROR)
    syntax = RDF_SYNTAXES[format_suffix(path)]
    # XML names its own encoding.
    content = b"".join(read_blocks(path)) if syntax == "xml" else "\n".join(read_lines(path)) + "\n"
    try:
        graph = Graph().parse(data=content, format=syntax, publicID=_BASE)
    except Exception as error:  # rdflib's parsers share no kind of error.
        cause = " ".join(str(error).split())[:200]
        raise input_error(display_name(path), None, f"this is not valid RDF ({cause})") from None
    for predicate in (SKOS.prefLabel, SKOS.altLabel, SKOS.hiddenLabel):
        for concept, label in sorted(graph.subject_objects(predicate), key=str):
            kinds = set(graph.objects(concept, RDF.type))
            if not isinstance(label, Literal) or kinds & {SKOS.ConceptScheme, SKOS.Collection}:
                continue
            code = (label.language or language).lower().partition("-")[0]
            if code == language.partition("-")[0] and label.strip():
                same = graph.objects(concept, SKOS.exactMatch | OWL.sameAs)
                own = str(concept).removeprefix(_BASE) if isinstance(concept, URIRef) else ""
                qid = min(filter(None, (qid_in(str(other)) for other in same)), default=own)
                yield term(path, None, str(label), type_name, qid)
