"""spaCy's own recogniser, for the types that hold people, places or organisations."""

from collections.abc import Iterator
from functools import cache

from corpora.runtime import log
from gazetteers import TypeSet
from kbmatch.evidence.names.context import Clues
from kbmatch.evidence.names.rules.heads import with_heads_that_follow
from kbmatch.evidence.source import Evidence, EvidenceSource, Parsed, shared_by
from kbmatch.text.language import Language
from kbmatch.text.tagging import PROPER

RECOGNISER = "spaCy"
# The labels of spaCy's own pipelines, in every language.
_LABELS = {
    "person": "PER PERSON persName PRS PS",
    "place": "LOC GPE FAC placeName geogName GPE_LOC FACILITY LC",
    "organisation": "ORG orgName GPE_ORG ORGANIZATION OG",
    "nationality": "NORP NAT_REL_POL",
    "other": "MISC EVENT PRODUCT WORK_OF_ART LANGUAGE LAW EVN WRK OBJ EVT PROD MOVEMENT PET_NAME",
}
_KINDS = {label: kind for kind, labels in _LABELS.items() for label in labels.split()}
_AT_NO_EDGE = frozenset(("'s", "’s", "--", *"'’\"“”&,;:/-–—"))


def kind_of_label(label: str) -> str | None:
    return _KINDS.get(label)


def kind_at(parsed: Parsed, start: int, end: int) -> str | None:
    """Give the kind of the recogniser's first name that overlaps the tokens."""
    labels = (label for first, stop, label in parsed.analysis.names if first < end and start < stop)
    return kind_of_label(next(labels, ""))


class Recogniser(EvidenceSource):
    def __init__(self, types: TypeSet, language: Language) -> None:
        self._outside_names = language.articles | language.titles | language.salutations
        self._clues = Clues(types)
        self._types = {kind: types.holding(kind) for kind in _KINDS.values()}
        if types.exhaustive:
            usual = {
                name for kind in ("person", "place", "organisation") for name in self._types[kind]
            }
            self._types["other"] = [name for name in types.types if name not in usual]

    def find_in(self, parsed: Parsed) -> Iterator[Evidence]:
        found = []
        for start, end, kind in recognised(parsed, self._outside_names):
            types = self._types[kind]
            reason = f"spaCy finds a name of the kind {kind}" if types else "spaCy finds a name"
            oddities = _oddities(parsed, start, end, kind)
            scores = shared_by(types)
            found.append(Evidence(start, end, RECOGNISER, scores, reason, features=oddities))
        yield from with_heads_that_follow(parsed._replace(names=found), self._clues)


def _oddities(parsed: Parsed, start: int, end: int, kind: str) -> dict[str, float]:
    """The recogniser takes many a rare noun for a name, and in tables runs on past a name's end."""
    tokens, pos = parsed.sentence.tokens[start:end], parsed.analysis.pos[start:end]
    text = "".join(tokens)
    should_be_proper = kind != "nationality" and text.upper() != text.lower()
    signs = {
        "spaCy's name has no proper noun": should_be_proper and PROPER not in pos,
        "spaCy's name has a number or a mark": not all(map(_has_letter, tokens)),
        "spaCy's name is several words in capitals": len(tokens) > 1 and text.isupper(),
    }
    return {sign: 1.0 for sign, holds in signs.items() if holds}


def _has_letter(text: str) -> bool:
    return any(map(str.isalpha, text))


@cache
def _refuse(label: str) -> None:
    log.warning(
        "The spaCy model's label %s is not used. To use it, name a type so, and pass the model "
        "as --kb spacy:NAME.",
        label,
    )


def recognised(parsed: Parsed, outside_names: frozenset[str]) -> Iterator[tuple[int, int, str]]:
    """Give the recogniser's names with their kinds, less the titles and marks at their edges."""
    tokens = parsed.sentence.tokens
    for start, end, label in parsed.analysis.names:
        while start < end - 1 and (
            tokens[start].lower().removesuffix(".") in outside_names or tokens[start] in _AT_NO_EDGE
        ):
            start += 1
        while start < end - 1 and tokens[end - 1] in _AT_NO_EDGE:
            end -= 1
        text = "".join(tokens[start:end])
        if label not in _KINDS:
            _refuse(label)
        elif _has_letter(text) and not text.islower():
            yield start, end, _KINDS[label]
