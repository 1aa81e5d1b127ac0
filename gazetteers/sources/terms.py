"""A listed term, whatever file it came from."""

import re
from typing import NamedTuple

from corpora.io import StrPath, display_name
from corpora.runtime import input_error
from corpora.text import closed_up
from gazetteers.store.keys import MAX_NAME_CHARACTERS, name_key, tidy

_CONTROL = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x1f]")
_WIKIDATA_IRI = re.compile(r"<?https?://www\.wikidata\.org/(?:entity|wiki)/(Q[0-9]+)>?")


class Term(NamedTuple):
    """`id` is a Q-id, or the source's own."""

    key: str
    name: str
    type: str
    id: str = ""


def term(path: StrPath, line: int | None, text: str, type_name: str, own_id: str = "") -> Term:
    if len(text) > MAX_NAME_CHARACTERS:
        cause = f"the term is longer than the limit of {MAX_NAME_CHARACTERS:,} characters"
        raise input_error(display_name(path), line, cause)
    text = closed_up(_CONTROL.sub(" ", text))
    return Term(name_key(text), tidy(text), type_name, qid_in(own_id) or own_id.strip())


def qid_in(iri: str) -> str | None:
    found = _WIKIDATA_IRI.fullmatch(iri.strip())
    return found[1] if found else None
