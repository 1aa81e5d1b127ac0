"""Which item a labelled name means. Where that is not clear, it gets none."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from msgspec.structs import replace

from corpora.runtime import batched
from corpora.text import closed_up
from gazetteers import TypeSet
from gazetteers.lookup import Lexicon, Role, Sense
from gazetteers.store import Layer, NameKind, name_key, tidy
from kbmatch.candidates.phrases import abbreviation_after
from kbmatch.evidence.names.senses import DOMINANCE, Decider, Query, weight
from kbmatch.evidence.source import Trust
from kbmatch.model.decoder import Decision, Decoded
from kbmatch.text.language import Language
from kbmatch.text.tagging import ADJECTIVE

_SENTENCES_AT_ONCE = 200
_MOST_REMEMBERED = 100_000
_COUNTRY_WEIGHT = 4
_FAMOUS = 50


class Linker:
    def __init__(self, layers: Sequence[Layer], types: TypeSet, language: Language) -> None:
        self._decider = Decider([Lexicon(layer, types) for layer in layers], types, language)
        self._people = {name for name, kind in types.types.items() if kind.person}
        self._places = {n for n, kind in types.types.items() if kind.is_of_places}
        self._senses: dict[str, list[Sense]] = {}

    def apply(self, corpus: Iterable[Decoded]) -> Iterator[Decoded]:
        for _, document in groupby(self._by_name(corpus), key=lambda decoded: decoded.sentence.doc):
            for part in batched(document, _SENTENCES_AT_ONCE):
                yield from self._by_full_names(part)

    def _by_name(self, corpus: Iterable[Decoded]) -> Iterator[Decoded]:
        for batch in batched(corpus, _SENTENCES_AT_ONCE):
            self._look_up(
                {_name(decoded, m) for decoded in batch for m in decoded.decisions if m.label}
            )
            for decoded in batch:
                yield decoded._replace(
                    decisions=[self._linked(decoded, m) for m in decoded.decisions]
                )

    def _look_up(self, names: set[str]) -> None:
        if len(self._senses) > _MOST_REMEMBERED:
            self._senses.clear()
        queries = [Query(name, at_candidate=True) for name in names - self._senses.keys()]
        for query, found in self._decider.senses(queries):
            self._senses[query.name] = [sense for senses in found for sense in senses]

    def _linked(self, decoded: Decoded, decision: Decision) -> Decision:
        if not (label := decision.label) or _is_given(decision):
            return decision
        name, is_person = _name(decoded, decision), label in self._people
        if not self._senses[name]:
            return decision  # It was found by its lemma, if it has an item.
        fitting = self._people if is_person else {label}
        senses = [sense for sense in self._senses[name] if sense.type in fitting and sense.item > 0]
        if decision.end - decision.start == 1:
            # One word may be anybody's surname, or an adjective, so an alias is too little.
            is_surname = any(sense.role is Role.FAMILY_NAME for sense in self._senses[name])
            is_adjective = decoded.pos[decision.start] == ADJECTIVE and label in self._places
            if is_person or is_surname or is_adjective:
                senses = [
                    s for s in senses if s.kind is not NameKind.ALIAS or s.sitelinks > _FAMOUS
                ]
        return replace(decision, qid=_clear_winner(name, senses))

    def _by_full_names(self, document: list[Decoded]) -> Iterator[Decoded]:
        """A surname or an abbreviation means what its full name does, even if that is unknown."""
        full = defaultdict[tuple[str, str], set[str | None]](set)
        for decoded in document:
            for decision in decoded.decisions:
                for short in self._short_forms(decoded, decision):
                    full[short, decision.label or ""].add(decision.qid)
        for decoded in document:
            for index, decision in enumerate(decoded.decisions if full else ()):
                items = full.get((name_key(_name(decoded, decision)), decision.label or ""))
                if items and not _is_given(decision):
                    decoded.decisions[index] = replace(
                        decision, qid=next(iter(items)) if len(items) == 1 else None
                    )
            yield decoded

    def _short_forms(self, decoded: Decoded, decision: Decision) -> Iterator[str]:
        tokens = decoded.sentence.tokens
        name = tokens[decision.start : decision.end]
        if decision.label in self._people and len(name) > 1:
            yield from (name_key(" ".join(name[start:])) for start in range(1, len(name)))
        if decision.qid and (short := abbreviation_after(tokens, decision.start, decision.end)):
            yield name_key(short)


def _name(decoded: Decoded, decision: Decision) -> str:
    return closed_up(tidy(decoded.sentence.text_of(decision)))


def _is_given(decision: Decision) -> bool:
    return decision.qid is not None and decision.evidence.trust >= Trust.USER


def _clear_winner(name: str, senses: list[Sense]) -> str | None:
    """Where no source counts sitelinks, age stands in: well-known things got their items first."""
    has_counts = any(sense.sitelinks for sense in senses)
    weights = defaultdict[int, float](float)
    for sense in senses:
        heft = weight(name, sense) * (
            1 if has_counts else _COUNTRY_WEIGHT**sense.is_country / sense.item
        )
        weights[sense.item] = max(weights[sense.item], heft)
    first, second = [*sorted(weights.values(), reverse=True), 0, 0][:2]
    is_clear = first and first >= DOMINANCE * second
    return f"Q{max(weights, key=weights.__getitem__)}" if is_clear else None
