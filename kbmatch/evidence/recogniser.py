"""spaCy's own recogniser, for the types that hold people, places or organisations."""

from collections.abc import Iterator

from gazetteers import TypeSet
from kbmatch.evidence.names.context import Clues
from kbmatch.evidence.names.rules.heads import with_heads_that_follow
from kbmatch.evidence.source import Evidence, EvidenceSource, Parsed, shared_by
from kbmatch.text.language import Language
from kbmatch.text.tagging import PROPER

RECOGNISER = "spaCy"
_KINDS = {"PER": "person", "PERSON": "person", "ORG": "organisation", "NORP": "nationality"}
_KINDS |= dict.fromkeys(("LOC", "GPE", "FAC"), "place")
_KINDS |= dict.fromkeys(("MISC", "EVENT", "PRODUCT", "WORK_OF_ART", "LANGUAGE", "LAW"), "other")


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
            found.append(Evidence(start, end, RECOGNISER, shared_by(types), reason))
        yield from with_heads_that_follow(parsed._replace(names=found), self._clues)


def recognised(parsed: Parsed, outside_names: frozenset[str]) -> Iterator[tuple[int, int, str]]:
    """The recogniser takes many a rare noun for a name, so the tagger must agree."""
    tokens, pos = parsed.sentence.tokens, parsed.analysis.pos
    for start, end, label in parsed.analysis.names:
        while start < end - 1 and tokens[start].lower().removesuffix(".") in outside_names:
            start += 1
        end -= end - start > 1 and tokens[end - 1] in ("'s", "’s")
        text = "".join(tokens[start:end])
        is_name = PROPER in pos[start:end] or text.upper() == text.lower() or label == "NORP"
        if label in _KINDS and is_name and not text.islower():
            yield start, end, _KINDS[label]
