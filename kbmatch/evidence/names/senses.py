"""What a name means, by the weight of its senses in the lists and gazetteers."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from msgspec import Struct

from corpora import OUTSIDE
from gazetteers import TypeSet
from gazetteers.lookup import Lexicon, Role, Sense
from gazetteers.sources import spellings
from gazetteers.store import BLOCK, SPLIT, NameKind, name_key, spelling
from kbmatch.evidence.names.reasons import Reason
from kbmatch.evidence.source import Evidence, Trust, shared_by
from kbmatch.text.language import Language
from kbmatch.text.spellings import has_other_letters, without_optional_marks

DOMINANCE = 3
"""How many times the runner-up's weight makes a type clearly dominant."""

# A demonym outweighs the language or people of that name, whose sitelinks rival the country's.
_KIND_WEIGHTS = {NameKind.ALIAS: 0.25, NameKind.DEMONYM: 4.0}
_OTHER_SPELLING = 0.25
_ACRONYM_LETTERS = 5
_SHORT_LETTERS = 3
_WELL_KNOWN, _FAMOUS = 10, 60
_CROWD = 10
_FAR_OLDER = 1_000
_MAX_REMEMBERED = 50_000


class Query(Struct, frozen=True, cache_hash=True, gc=False):
    name: str
    at_candidate: bool
    key: str = ""
    """That of the stored name, where this is a variant of it."""


@dataclass(frozen=True, slots=True)
class Verdict:
    """What a name is, wherever it stands. A term's borders are given; a name's are guessed."""

    reason: Reason
    source: str
    scores: Mapping[str, float] = field(default_factory=dict)
    label: str | None = None
    qid: str | None = None
    is_term: bool = False
    is_common_noun: bool = False
    is_acronym: bool = False
    is_demonym: bool = False
    is_alias: bool = False
    is_country: bool = False
    sitelinks: int = 0

    @property
    def types(self) -> tuple[str, ...]:
        return tuple(name for name in self.scores if name != OUTSIDE)

    @property
    def is_undecided(self) -> bool:
        return self.reason in (Reason.AMBIGUOUS, Reason.NOT_ASKED)

    @property
    def is_obscure(self) -> bool:
        return self.sitelinks < _WELL_KNOWN

    @property
    def is_famous(self) -> bool:
        return self.sitelinks >= _FAMOUS

    def at(self, start: int, end: int) -> Evidence:
        trust = Trust.USER if self.is_term else Trust.DISTANT
        marks = {"demonym": self.is_demonym, "common noun": self.is_common_noun}
        features = {mark: 1.0 for mark, holds in marks.items() if holds}
        fields = self.source, self.scores, self.reason, trust, self.qid
        return Evidence(start, end, *fields, features=features)


@dataclass(frozen=True, slots=True)
class Meaning:
    """All that the sources say of a name. `verdict` is None where none knows a thing by it."""

    verdict: Verdict | None = None
    is_given_name: bool = False
    is_family_name: bool = False
    is_split: bool = False


NOTHING = Meaning()


class Decider:
    def __init__(self, lexicons: Sequence[Lexicon], types: TypeSet, language: Language) -> None:
        self.lexicons, self._language = lexicons, language
        self._order = list(types.types)
        self._blocks = types.blocks
        self._meanings: dict[Query, Meaning] = {}

    def look_up(self, queries: Collection[Query]) -> dict[Query, Meaning]:
        if len(self._meanings) > _MAX_REMEMBERED:
            self._meanings = {}
        new = [query for query in queries if query not in self._meanings]
        for query, found in self.senses(new):
            self._meanings[query] = self._meaning(query.name, found)
        return self._meanings

    def senses(self, queries: Sequence[Query]) -> Iterator[tuple[Query, list[list[Sense]]]]:
        """Give each query's senses in each source."""
        keys = [query.key or name_key(query.name) for query in queries]
        stored = [lexicon.senses(set(keys)) for lexicon in self.lexicons]
        for query, key in zip(queries, keys, strict=True):
            pairs = zip(self.lexicons, stored, strict=True)
            found = (_applicable(query, one, by_key.get(key, [])) for one, by_key in pairs)
            yield query, [[s for s in some if self._has_its_letters(query, s)] for some in found]

    def _has_its_letters(self, query: Query, sense: Sense) -> bool:
        return not has_other_letters(query.name, sense.name, self._language)

    def was_asked(self, name: str) -> bool:
        return all(lexicon.was_asked(name) for lexicon in self.lexicons)

    def _meaning(self, name: str, found: list[list[Sense]]) -> Meaning:
        if not any(found):
            return NOTHING
        everything = [sense for senses in found for sense in senses]
        if any(sense.type == SPLIT for sense in everything):
            return Meaning(is_split=True)
        # A list may block "Apple" and keep "apple".
        as_written = [s for s in everything if s.kind is NameKind.TERM and s.name == name]
        if as_written and all(sense.type != BLOCK for sense in as_written):
            found = [[sense for sense in senses if sense.type != BLOCK] for senses in found]
        if blocks := [senses for senses in found if any(s.type == BLOCK for s in senses)]:
            source = self.lexicons[found.index(blocks[0])].layer.source.name
            return Meaning(Verdict(Reason.BLOCKED, source, {OUTSIDE: 1}, is_term=True))
        # A meaning that the decoder would refuse must not outweigh the others.
        blocked = self._blocks.get(name_key(name), ())
        allowed = [[sense for sense in senses if sense.type not in blocked] for senses in found]
        roles = {sense.role for sense in everything}
        verdict = self._first_verdict(name, allowed if any(allowed) else found)
        return Meaning(verdict, Role.GIVEN_NAME in roles, Role.FAMILY_NAME in roles)

    def _first_verdict(self, name: str, found: list[list[Sense]]) -> Verdict | None:
        """An undecided source falls through; a famous rival and the user's types do not."""
        best: Verdict | None = None
        for lexicon, senses in zip(self.lexicons, found, strict=True):
            verdict = self._weigh(name, senses, lexicon.layer.source.name) if senses else None
            if verdict is None or (best and not _leaves_room_for(best, verdict)):
                continue
            if verdict.label:
                return verdict
            if best is None or not best.is_undecided:
                best = verdict
        return best

    def _weigh(self, name: str, senses: list[Sense], source: str) -> Verdict | None:
        if any(sense.role is Role.UNKNOWN for sense in senses):
            return Verdict(Reason.NOT_ASKED, source)
        if all(sense.role is not Role.THING for sense in senses):
            return None
        ranked = sorted(senses, key=lambda s: (-weight(name, s), s.item < 0, s.item, s.name))
        if not (close := _contenders(name, ranked)):
            return Verdict(Reason.AMBIGUOUS, source)
        top = close[0]
        types = [label for label in self._order if any(sense.type == label for sense in close)]
        is_term, is_wanted = top.kind is NameKind.TERM, all(sense.type for sense in close)
        if len(types) == 1 and is_wanted:
            # Of two like namesakes the type is certain, but not the item.
            ids = {sense.id for sense in close if sense.id or not is_term}
            return Verdict(
                Reason.LISTED if is_term else Reason.KNOWN,
                source,
                {types[0]: 1.0 if is_term else _share(name, senses, types[0])},
                label=types[0],
                qid=ids.pop() if len(ids) == 1 else None,
                is_term=is_term,
                is_common_noun=top.name.islower(),
                is_acronym=top.name.isupper(),
                is_demonym=top.kind is NameKind.DEMONYM,
                is_alias=top.kind is NameKind.ALIAS,
                is_country=any(sense.is_country for sense in close),
                sitelinks=max(sense.sitelinks for sense in senses if sense.type == types[0]),
            )
        if all(sense.role is Role.THING for sense in close) and not types:
            reason = Reason.OUTRANKED if any(sense.type for sense in senses) else Reason.UNWANTED
            return Verdict(reason, source, {OUTSIDE: 1})
        # A namesake of no wanted type leaves open whether this is an entity at all.
        readings = [*types, OUTSIDE] if types and not is_wanted else types
        return Verdict(Reason.AMBIGUOUS, source, shared_by(readings), is_term=is_term)


def weight(name: str, sense: Sense) -> float:
    written, stored = spelling(name), spelling(sense.name)
    if written.isupper() and len(written) > _SHORT_LETTERS:  # A headline hides the case.
        stored = stored.upper()
    exactness = 1.0 if written == stored else _OTHER_SPELLING
    return (1 + sense.sitelinks) * _KIND_WEIGHTS.get(sense.kind, 1.0) * exactness


def _contenders(name: str, ranked: list[Sense]) -> list[Sense]:
    """Give the senses that the weightiest does not dominate."""
    top = ranked[0]
    close = [s for s in ranked if weight(name, s) * DOMINANCE > weight(name, top)]
    if top.item <= 0 or top.kind is NameKind.TERM or max(s.sitelinks for s in close) >= _WELL_KNOWN:
        return close
    # An item with no count of sitelinks may be famous, if it is one of the oldest.
    newest = max(sense.item for sense in close)
    elders = [s for s in ranked if not s.sitelinks and 0 < s.item * _FAR_OLDER < newest]
    if len({sense.item for sense in close}) >= _CROWD and " " not in name:
        # A word that many obscure things are named after means something else.
        return _contenders(name, elders) if elders else []
    return close + [sense for sense in elders if sense.item * _FAR_OLDER < top.item]


def _leaves_room_for(earlier: Verdict, later: Verdict) -> bool:
    if earlier.is_term:
        return set(later.types) <= set(earlier.types)
    return earlier.reason is not Reason.OUTRANKED


def _share(name: str, senses: list[Sense], type_name: str) -> float:
    """Weigh the strongest sense of a type against its strongest rival."""
    wanted = max(weight(name, sense) for sense in senses if sense.type == type_name)
    rival = max((weight(name, sense) for sense in senses if sense.type != type_name), default=0)
    return round(wanted / (wanted + rival), 2)


def _applicable(query: Query, lexicon: Lexicon, senses: list[Sense]) -> list[Sense]:
    if not senses:
        return []
    if lexicon.layer.live:
        # What else the cache happens to hold must not change the result.
        asked = {*spellings(query.name), query.name.lower()}
        senses = [s for s in senses if s.name in asked or lexicon.matches_anywhere(s)]
    fitting = [sense for sense in senses if _case_fits(query.name, sense, lexicon)]
    # "Police" may be the common noun, which so competes with any band or song of that name.
    nouns = (s for s in senses if s.name == query.name.lower() != query.name and s not in fitting)
    is_contested = query.name.istitle() and any(sense.type for sense in fitting)
    senses = [sense for sense in fitting if sense.role is not Role.CLASS]
    senses += [
        replace(s, role=Role.CLASS, type=None) for s in nouns if is_contested and s.sitelinks
    ]
    if query.at_candidate or any(map(lexicon.matches_anywhere, senses)):
        return [
            s for s in senses if query.at_candidate or not s.type or lexicon.matches_anywhere(s)
        ]
    return []


def _case_fits(name: str, sense: Sense, lexicon: Lexicon) -> bool:
    written, stored = spelling(name), spelling(sense.name)
    if without_optional_marks(written) == without_optional_marks(stored):
        return True
    is_acronym = stored.isupper() and len(stored) <= _ACRONYM_LETTERS
    if is_acronym or len(stored) <= _SHORT_LETTERS:
        same_case = [c.isupper() for c in written] == [c.isupper() for c in stored]
        return same_case or (len(stored) == _SHORT_LETTERS and written == stored.capitalize())
    # "Battle" in a name is not the common noun, unless that is wanted anywhere.
    return not stored.islower() or lexicon.matches_anywhere(sense) or sense.kind is NameKind.TERM
