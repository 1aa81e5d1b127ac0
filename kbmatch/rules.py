"""The type set's rules, for names that no source knows whole."""

from collections.abc import Callable
from itertools import islice

from gazetteers.typesets import TypeSet
from kbmatch.candidates import Finder, Line
from kbmatch.deciding import Meaning, Verdict
from kbmatch.language import PARTICLES
from kbmatch.mentions import Mention, Outcome

MeaningOf = Callable[[int, int], Meaning]

RULE = "rule"
TEAM = "a place that stands for its team"
_MAX_PERSON_WORDS = 4


class Rules:
    def __init__(self, types: TypeSet, finder: Finder) -> None:
        self._finder = finder
        self._heads = _by_word(types, "heads")
        self._first_words = _by_word(types, "first_words")
        self._titles = _by_word(types, "titles")
        self.people = tuple(name for name, kind in types.types.items() if kind.person)
        self._teams = tuple(name for name, kind in types.types.items() if kind.teams)

    def is_title(self, word: str) -> bool:
        return word in self._titles or word in self._finder.language.titles

    def is_head(self, word: str) -> bool:
        return word in self._heads

    def by_head(self, line: Line, start: int, end: int) -> Mention | None:
        """The head is the word before "of", else the last; failing those, a telling first word."""
        start += line.words[start] in self._finder.language.articles and end - start > 2
        words = line.words[start:end]
        joiners = self._finder.language.joiners
        head = next((words[i - 1] for i in range(1, len(words)) if words[i] in joiners), words[-1])
        if len(words) > 1 and head in self._heads:
            return ruled(start, end, (self._heads[head],), f"head word {head!r}")
        if len(words) > 1 and words[0] in self._first_words:
            return ruled(start, end, (self._first_words[words[0]],), f"first word {words[0]!r}")
        return None

    def by_title(self, line: Line, start: int, end: int, meaning_of: MeaningOf) -> Mention | None:
        title = line.words[start - 1] if start else ""
        types = (self._titles[title],) if title in self._titles else self.people
        if types and self.is_title(title) and self._could_be_person(line, start, end, meaning_of):
            return ruled(start, end, types, f"title {title!r}")
        return None

    def by_personal_name(
        self, line: Line, start: int, end: int, meaning_of: MeaningOf
    ) -> Mention | None:
        if not self.people or end - start < 2:
            return None
        first, last = meaning_of(start, start + 1), meaning_of(end - 1, end)
        if self._could_be_person(line, start + 1, end, meaning_of):
            is_place = first.verdict and first.verdict.outcome is Outcome.LABELLED
            if first.is_given_name and (last.is_family_name or not is_place):
                return ruled(start, end, self.people, "given name and surname")
            if len(line.words[start]) == 1 and line.sentence.tokens[start].endswith("."):
                return ruled(start, end, self.people, "initial and surname")
            if (
                last.is_family_name
                and not is_place
                and not self._finder.is_common(line.words[start])
            ):
                return ruled(start, end, self.people, "known surname")
        return None

    def by_score(self, line: Line, start: int, end: int, verdict: Verdict) -> Mention | None:
        """In a line of results, "Oslo 2 Bergen 1", a town stands for its team."""
        if not self._teams or verdict.outcome is not Outcome.LABELLED or verdict.is_country:
            return None
        if verdict.types[0] in (*self._teams, *self.people) or verdict.is_demonym:
            return None
        words = line.words
        score, after = [*words[end : end + 2], "", ""][:2]
        counts_something = after.isalpha() and line.sentence.tokens[end + 1].islower()
        scores = (word for word in words if _is_score(word))
        if _is_score(score) and not counts_something and any(islice(scores, 1, 2)):
            return ruled(start, end, self._teams, TEAM)
        return None

    def _could_be_person(self, line: Line, start: int, end: int, meaning_of: MeaningOf) -> bool:
        named = [i for i in range(start, end) if line.words[i] not in PARTICLES]
        if len(named) > _MAX_PERSON_WORDS or "&" in line.words[start:end]:
            return False
        for index in named:
            word, meaning = line.words[index], meaning_of(index, index + 1)
            is_personal = meaning.is_family_name or meaning.is_given_name or len(word) == 1
            if not is_personal and (self._finder.is_common(word) or word in self._heads):
                return False
        return True


def ruled(start: int, end: int, types: tuple[str, ...], reason: str, source: str = RULE) -> Mention:
    """A rule that fits several types narrows the choice without making it."""
    outcome = Outcome.LABELLED if len(types) == 1 else Outcome.UNDECIDED
    return Mention(start, end, outcome, reason, types, source)


def _is_score(word: str) -> bool:
    return word.isdigit() and len(word) <= 3


def _by_word(types: TypeSet, key: str) -> dict[str, str]:
    """Map each word of a rule to the first type that lists it."""
    pairs = ((w, name) for name, kind in types.types.items() for w in getattr(kind, key))
    return {word.lower().removesuffix("."): name for word, name in reversed(list(pairs))}
