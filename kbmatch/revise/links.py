"""Which item a labelled name means. Where that is not clear, it gets none."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from msgspec.structs import replace

from corpora.runtime import batched
from corpora.text import closed_up
from gazetteers import TypeSet
from gazetteers.lookup import Lexicon, Role, Sense
from gazetteers.store import Layer, NameKind, name_key, tidy
from kbmatch.mentions import Mention, Settled, Step
from kbmatch.resolve.senses import DOMINANCE, Decider, Query, weight
from kbmatch.revise.document import abbreviates
from kbmatch.text.tagging import ADJECTIVE

_SENTENCES_AT_ONCE = 200
_MOST_REMEMBERED = 100_000
_COUNTRY_WEIGHT = 4
_FAMOUS = 50
_SCORE = re.compile(r"\d{1,3}([-–:]\d{1,3})*")
_NEARBY_SENTENCES = 12


class Linker:
    def __init__(self, layers: Sequence[Layer], types: TypeSet) -> None:
        self._decider = Decider([Lexicon(layer, types) for layer in layers], types)
        self._people = {name for name, kind in types.types.items() if kind.person}
        self._places = {n for n, kind in types.types.items() if kind.is_of_places}
        self._senses: dict[str, list[Sense]] = {}

    def apply(self, settled: Iterable[Settled]) -> Iterator[Settled]:
        for _, document in groupby(self._by_name(settled), key=lambda own: own.sentence.doc):
            for part in batched(document, _SENTENCES_AT_ONCE):
                yield from self._by_full_names(self._without_teams(part))

    def _by_name(self, settled: Iterable[Settled]) -> Iterator[Settled]:
        for batch in batched(settled, _SENTENCES_AT_ONCE):
            self._look_up({_name(own, m) for own in batch for m in own.mentions if m.label})
            for own in batch:
                yield own._replace(mentions=[self._linked(own, m) for m in own.mentions])

    def _look_up(self, names: set[str]) -> None:
        if len(self._senses) > _MOST_REMEMBERED:
            self._senses.clear()
        queries = [Query(name, at_candidate=True) for name in names - self._senses.keys()]
        for query, found in self._decider.senses(queries):
            self._senses[query.name] = [sense for own in found for sense in own]

    def _linked(self, settled: Settled, mention: Mention) -> Mention:
        if not (label := mention.label) or _is_given(mention):
            return mention
        name, is_person = _name(settled, mention), label in self._people
        if not self._senses[name]:
            return mention  # It was found by its lemma, if it has an item.
        fitting = self._people if is_person else {label}
        senses = [sense for sense in self._senses[name] if sense.type in fitting and sense.item > 0]
        if mention.length == 1:
            # One word may be anybody's surname, or an adjective, so an alias is too little.
            is_surname = any(sense.role is Role.FAMILY_NAME for sense in self._senses[name])
            is_adjective = settled.pos[mention.start] == ADJECTIVE and label in self._places
            if is_person or is_surname or is_adjective:
                senses = [
                    s for s in senses if s.kind is not NameKind.ALIAS or s.sitelinks > _FAMOUS
                ]
        return replace(mention, qid=_clear_winner(name, senses))

    def _without_teams(self, document: list[Settled]) -> list[Settled]:
        """Among scores, a place may mean its team, and so may its other mentions nearby."""
        places = [
            (number, index, name_key(_name(own, mention)))
            for number, own in enumerate(document)
            for index, mention in enumerate(own.mentions)
            if mention.label in self._places and mention.qid and not _is_given(mention)
        ]
        scored = defaultdict[str, list[int]](list)
        for number, index, key in places:
            if _is_in_a_result(document[number], document[number].mentions[index]):
                scored[key].append(number)
        for number, index, key in places:
            if any(abs(number - other) <= _NEARBY_SENTENCES for other in scored.get(key, ())):
                mentions = document[number].mentions
                mentions[index] = replace(mentions[index], qid=None)
        return document

    def _by_full_names(self, document: list[Settled]) -> Iterator[Settled]:
        """A surname or an abbreviation means what its full name does, even if that is unknown."""
        full = defaultdict[tuple[str, str], set[str | None]](set)
        for own in document:
            for mention in own.mentions:
                for short in self._short_forms(own, mention):
                    full[short, mention.types[0]].add(mention.qid)
        for own in document:
            for index, mention in enumerate(own.mentions if full else ()):
                items = full.get((name_key(_name(own, mention)), mention.label or ""))
                if items and not _is_given(mention):
                    own.mentions[index] = replace(
                        mention, qid=next(iter(items)) if len(items) == 1 else None
                    )
            yield own

    def _short_forms(self, settled: Settled, mention: Mention) -> Iterator[str]:
        tokens = settled.sentence.tokens
        name = tokens[mention.start : mention.end]
        if mention.label in self._people and len(name) > 1:
            yield from (name_key(" ".join(name[start:])) for start in range(1, len(name)))
        opening, short, closing = [*tokens[mention.end : mention.end + 3], "", "", ""][:3]
        if mention.qid and (opening, closing) == ("(", ")") and abbreviates(short, name):
            yield name_key(short)


def _name(settled: Settled, mention: Mention) -> str:
    return closed_up(tidy(settled.sentence.text_of(mention)))


def _is_given(mention: Mention) -> bool:
    return mention.qid is not None and mention.step in (Step.GOLD, Step.USER)


def _is_in_a_result(settled: Settled, mention: Mention) -> bool:
    """Find "Oslo 2 Bergen 1", and "Oslo v Bergen" as a line of its own."""
    tokens = settled.sentence.tokens
    words = sum(token.isalpha() for token in tokens) - sum(m.length for m in settled.mentions)
    after = " ".join(tokens[mention.end : mention.end + 1])
    has_scores = _SCORE.fullmatch(after) and sum(bool(_SCORE.fullmatch(t)) for t in tokens) > 1
    is_fixture = words == 1 and len(settled.mentions) == 2 and all(map(str.isalpha, tokens))
    return bool(has_scores or is_fixture)


def _clear_winner(name: str, senses: list[Sense]) -> str | None:
    """Where no source counts sitelinks, age stands in: well-known things got their items first."""
    has_counts = any(sense.sitelinks for sense in senses)
    weights = defaultdict[int, float](float)
    for sense in senses:
        own = weight(name, sense) * (
            1 if has_counts else _COUNTRY_WEIGHT**sense.is_country / sense.item
        )
        weights[sense.item] = max(weights[sense.item], own)
    first, second = [*sorted(weights.values(), reverse=True), 0, 0][:2]
    is_clear = first and first >= DOMINANCE * second
    return f"Q{max(weights, key=weights.__getitem__)}" if is_clear else None
