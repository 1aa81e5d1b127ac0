"""One sentence's known names and runs of name-like words, settled into mentions."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

from msgspec.structs import replace

from kbmatch.candidates import MAX_NAME_TOKENS, Extent, Finder, Line, Look
from kbmatch.deciding import BLOCKED, NOTHING, UNKNOWN, Meaning, Verdict
from kbmatch.mentions import Mention, Outcome
from kbmatch.rules import Rules
from kbmatch.tagging import ADJECTIVE

FRAGMENT = "only part of it is known"

_MAX_RUN_TOKENS = 3 * MAX_NAME_TOKENS


class Settlement:
    def __init__(
        self, line: Line, meanings: Mapping[Extent, Meaning], finder: Finder, rules: Rules
    ) -> None:
        self._line = line
        self._meanings = meanings
        self._finder = finder
        self._rules = rules
        self._known: dict[int, tuple[int, Verdict]] = {}
        self._taken = [False] * len(line.words)
        self._displaced: set[int] = set()
        self._settled: dict[Extent, list[Mention]] = {}

    def mentions(self) -> list[Mention]:
        found = list(self._choose_longest())
        for start, end in self._regions():
            found += self._settle(start, end)
        return sorted(map(self._unless_blocked, found), key=lambda mention: mention.start)

    def _meaning_of(self, start: int, end: int) -> Meaning:
        return self._meanings.get((start, end), NOTHING)

    def _choose_longest(self) -> Iterator[Mention]:
        """Keep the longest of overlapping names. Yield the terms that are only function words."""
        known = [(extent, m.verdict) for extent, m in self._meanings.items() if m.verdict]
        for (start, end), verdict in sorted(known, key=lambda k: (k[0][0] - k[0][1], k[0][0])):
            if any(self._taken[start:end]):
                self._displaced.update(range(start, end))
            elif self._has_needless_edge(start, end, verdict):
                continue
            elif not self._is_ordinary_word(start, end):
                self._taken[start:end] = [True] * (end - start)
                self._known[start] = end, verdict
            elif verdict.types:
                reason = "an ordinary word"
                yield Mention(start, end, Outcome.SUSPECT, reason, verdict.types, verdict.source)

    def _is_ordinary_word(self, start: int, end: int) -> bool:
        is_function_word = self._line.words[start] in self._finder.language.function_words
        return end - start == 1 and is_function_word and self._line.looks[start] is not Look.NAME

    def _has_needless_edge(self, start: int, end: int, verdict: Verdict) -> bool:
        """An alias that only adds an article, title or possessive gives way to the bare name."""
        first, last = self._line.words[start], self._line.words[end - 1]
        is_prefix = first in self._finder.language.articles or self._rules.is_title(first)
        if verdict.is_alias and is_prefix:
            return self._meaning_of(start + 1, end).verdict is not None
        if verdict.is_alias and last in ("'s", "'"):
            return self._is_labelled(start, end - 1)
        return last == "." and end - start > 1

    def _is_labelled(self, start: int, end: int) -> bool:
        verdict = self._meaning_of(start, end).verdict
        return verdict is not None and verdict.outcome is Outcome.LABELLED

    def _regions(self) -> list[Extent]:
        """Unite runs with the known names that overlap them."""
        regions: list[Extent] = []
        known = ((start, end) for start, (end, _) in self._known.items())
        for start, end in sorted([*self._finder.runs(self._line), *known]):
            if regions and start < regions[-1][1]:
                regions[-1] = regions[-1][0], max(end, regions[-1][1])
            else:
                regions.append((start, end))
        return regions

    def _settle(self, start: int, end: int) -> list[Mention]:
        """Remember each result: trying every split of "A of B of C" is otherwise exponential."""
        if (start, end) not in self._settled:
            self._settled[start, end] = self._first_reading(*self._trimmed(start, end))
        return self._settled[start, end]

    def _first_reading(self, start: int, end: int) -> list[Mention]:
        if start >= end:
            return []
        if end - start > _MAX_RUN_TOKENS:
            return self._settle_pieces(start, end)
        if self._known.get(start, (0,))[0] == end:
            return [self._whole(start, end)]
        if (title := self._last_title(start, end)) is not None:
            return self._settle_around_title(start, title, end)
        if mention := self._rules.by_head(self._line, start, end):
            return [mention]
        if parts := self._split_at_joiner(start, end) or self._split_at_edge(start, end):
            return parts
        if mention := self._personal(start, end):
            return [mention]
        return self._tiled(start, end) or self._unknown(start, end)

    def _trimmed(self, start: int, end: int) -> Extent:
        looks = self._line.looks
        while start < end and looks[start] is not Look.NAME and not self._taken[start]:
            start += 1
        while start < end and looks[end - 1] is not Look.NAME and not self._taken[end - 1]:
            end -= 1
        return start, end

    def _whole(self, start: int, end: int) -> Mention:
        verdict = self._known[start][1]
        if verdict.reason == BLOCKED or (verdict.is_term and verdict.outcome is Outcome.LABELLED):
            return verdict.at(start, end)
        if end - start == 1:
            if self._rules.is_title(self._line.words[start]):
                return Mention(start, end, Outcome.REJECTED, "a title", is_final=True)
            titled = self._rules.by_title(self._line, start, end, self._meaning_of)
            if titled and verdict.at(start, end).label not in titled.types:
                return titled
            if self._is_too_common(start, verdict):
                return Mention(start, end, Outcome.UNDECIDED, "also an ordinary word")
        if verdict.outcome is Outcome.UNDECIDED:
            ruled = self._rules.by_head(self._line, start, end) or self._personal(start, end)
            if ruled and (not verdict.types or set(ruled.types) <= set(verdict.types)):
                return ruled
        return self._rules.by_score(self._line, start, end, verdict) or verdict.at(start, end)

    def _is_too_common(self, index: int, verdict: Verdict) -> bool:
        if verdict.outcome is not Outcome.LABELLED or verdict.is_common_noun or verdict.is_demonym:
            return False
        word = self._line.words[index]
        is_acronym = self._line.sentence.tokens[index].isupper() and len(word) in (2, 3)
        return len(word) == 1 or (not is_acronym and self._finder.is_usually_lower(word))

    def _personal(self, start: int, end: int) -> Mention | None:
        by_title = self._rules.by_title(self._line, start, end, self._meaning_of)
        return by_title or self._rules.by_personal_name(self._line, start, end, self._meaning_of)

    def _is_free(self, index: int) -> bool:
        """Say whether a word is outside every longer known name, and no listed term itself."""
        if index in self._known:
            end, verdict = self._known[index]
            return end == index + 1 and not verdict.is_term
        return not self._taken[index]

    def _last_title(self, start: int, end: int) -> int | None:
        words = self._line.words
        if self._rules.is_head(words[end - 1]):
            return None
        titles = [
            i for i in range(start, end) if self._rules.is_title(words[i]) and self._is_free(i)
        ]
        if titles[-1:] == [end - 1] and self._meaning_of(end - 2, end - 1).is_given_name:
            titles.pop()  # A surname, as in "Ada King".
        return titles[-1] if titles else None

    def _settle_around_title(self, start: int, title: int, end: int) -> list[Mention]:
        """In "Norwegian Foreign Minister Ada Quill", the office stays outside both names."""
        words, office = self._line.words, title
        while office > start and self._is_free(office - 1):
            word = words[office - 1]
            modifies = word in self._finder.language.title_modifiers or self._rules.is_title(word)
            if not modifies and not self._finder.is_common(word):
                break
            office -= 1
        rejected = Mention(office, title + 1, Outcome.REJECTED, "a title", is_final=True)
        return [*self._settle(start, office), rejected, *self._settle(title + 1, end)]

    def _split_at_joiner(self, start: int, end: int) -> list[Mention]:
        """Cut "Ada Quill of Oslo" in two, but not "Times of Oslo"."""
        line = self._line
        for index in range(start + 1, end - 1):
            word = line.words[index]
            is_dash = word == "-" and " - " in line.name(index - 1, index + 2)
            if (is_dash or word in self._finder.language.joiners) and not self._taken[index]:
                left = self._settle(start, index)
                is_name = index - start > 1 and not self._finder.is_common(line.words[index - 1])
                if is_dash or is_name or (left and left[-1].label):
                    return left + self._settle(index + 1, end)
        return []

    def _split_at_edge(self, start: int, end: int) -> list[Mention]:
        """Part a demonym from the name after it, and a common-noun term from any name."""
        for index in range(start, end):
            stop, verdict = self._known.get(index, (0, None))
            if verdict and (verdict.is_common_noun or (verdict.is_demonym and index == start)):
                rest = self._settle(stop, end)
                if verdict.is_common_noun or not self._finder.is_common(self._line.words[stop]):
                    return [*self._settle(start, index), verdict.at(index, stop), *rest]
        return []

    def _tiled(self, start: int, end: int) -> list[Mention]:
        """Known names that fill a run stand, unless each is a single word that might mislead."""
        tiles = [(i, *self._known[i]) for i in range(start, end) if i in self._known]
        filled = all(self._is_accounted_for(index) for index in range(start, end))
        decided = all(verdict.outcome is not Outcome.UNDECIDED for _, _, verdict in tiles)
        if not (tiles and filled and decided):
            return []
        all_listed = all(verdict.is_term for _, _, verdict in tiles)
        parted = all(a[1] < b[0] for a, b in pairwise(tiles))
        if all_listed or parted or tiles[-1][1] - tiles[-1][0] > 1:
            return [verdict.at(first, stop) for first, stop, verdict in tiles]
        return []

    def _is_accounted_for(self, index: int) -> bool:
        return self._taken[index] or index in self._displaced or self._line.words[index] in "-&"

    def _unknown(self, start: int, end: int) -> list[Mention]:
        line = self._line
        if end - start == 1:
            word = line.words[start]
            if len(word) == 1 or (
                line.pos[start] == ADJECTIVE and self._finder.is_usually_lower(word)
            ):
                return []
        reason = FRAGMENT if any(self._taken[start:end]) else UNKNOWN
        return [Mention(start, end, Outcome.UNDECIDED, reason)]

    def _settle_pieces(self, start: int, end: int) -> list[Mention]:
        """A very long run is a list or a heading: its known names stand, and the rest is open."""
        found, position = [], start
        for index in [*(i for i in range(start, end) if i in self._known), end]:
            if position < index:
                found.append(Mention(position, index, Outcome.UNDECIDED, UNKNOWN))
            if index < end:
                position = self._known[index][0]
                found.append(self._whole(index, position))
        return found

    def _unless_blocked(self, mention: Mention) -> Mention:
        if mention.label in self._meaning_of(mention.start, mention.end).blocked:
            return replace(
                mention, outcome=Outcome.REJECTED, reason=BLOCKED, types=(), is_final=True
            )
        return mention
