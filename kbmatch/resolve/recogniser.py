"""spaCy's own recogniser as evidence, in the languages for which our rules know little."""

from msgspec.structs import replace

from gazetteers import TypeSet
from kbmatch.candidates.names import Finder, Line
from kbmatch.mentions import Mention, Outcome, Reason, Step
from kbmatch.text.tagging import PROPER

_ORGANISATION = "Q43229"
_OTHER_KINDS = ("MISC", "NORP", "EVENT", "PRODUCT", "WORK_OF_ART", "LANGUAGE", "LAW")
_SCORE = 0.7


class Recogniser:
    """Its kinds serve the types that hold people, places or all organisations.

    Where the types are exhaustive, its other kinds must be of the other types.
    """

    def __init__(self, types: TypeSet, finder: Finder) -> None:
        self._finder, kinds = finder, types.types
        people = tuple(name for name, kind in kinds.items() if kind.person)
        places = tuple(name for name, kind in kinds.items() if kind.is_of_places)
        bodies = tuple(name for name, kind in kinds.items() if _ORGANISATION in kind.instance_of)
        self._types = {"PER": people, "PERSON": people, "ORG": bodies}
        self._types |= dict.fromkeys(("LOC", "GPE", "FAC"), places)
        rest = tuple(name for name in kinds if name not in people + places + bodies)
        self._types |= dict.fromkeys(_OTHER_KINDS, rest if types.exhaustive else ())

    def revised(self, line: Line, mentions: list[Mention]) -> list[Mention]:
        for start, end, kind in line.analysis.names:
            while start < end - 1 and self._stays_outside(line.words[start]):
                start += 1
            if kind not in self._types or not self._is_name(line, start, end):
                continue
            new = Mention.of_types(
                start, end, self._types[kind], Step.RECOGNISER, Reason.RECOGNISED
            )
            new = replace(new, score=_SCORE) if new.types else new
            beaten = [old for old in mentions if old.overlaps(new)]
            if all(_gives_way(old, new) for old in beaten):
                mentions = [*(old for old in mentions if old not in beaten), new]
        return sorted(mentions, key=lambda mention: mention.start)

    def _stays_outside(self, word: str) -> bool:
        return word in self._finder.language.articles or word in self._finder.language.titles

    def _is_name(self, line: Line, start: int, end: int) -> bool:
        """The recogniser takes many a rare noun for a name; the tagger must agree."""
        words = "".join(line.sentence.tokens[start:end])
        return not words.islower() and (
            PROPER in line.pos[start:end] or words.upper() == words.lower()
        )


def _gives_way(old: Mention, new: Mention) -> bool:
    if not old.yields_to(new) or old.reason in (Reason.PATTERN, Reason.ORDINARY_WORD):
        return False
    if old.outcome is Outcome.LABELLED:
        return (
            bool(new.label)
            and new.start <= old.start
            and old.end <= new.end
            and new.length > old.length
        )
    is_same = (old.start, old.end) == (new.start, new.end)
    return bool(new.types) and not (is_same and old.types and not {*new.types} & {*old.types})
