"""Reading the names of a chunk of sentences, in this process or another."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from msgspec.structs import replace

from corpora import Sentence
from gazetteers import TypeSet
from gazetteers.lookup import Lexicon
from gazetteers.store import Layer, name_key, tidy
from kbmatch.candidates.names import Extent, Finder, Line, Look
from kbmatch.candidates.terms import TermScanner
from kbmatch.evidence.names.context import Clues, Rule, RuleContext, known_in
from kbmatch.evidence.names.reasons import RULE, Reason
from kbmatch.evidence.names.rules.heads import with_heads_that_follow
from kbmatch.evidence.names.rules.ordinary import may_be_ordinary
from kbmatch.evidence.names.senses import NOTHING, Decider, Meaning, Query, Verdict
from kbmatch.evidence.names.spans import read_names
from kbmatch.evidence.source import Evidence, Parsed, Trust, shared_by
from kbmatch.text.frequency import is_frequent
from kbmatch.text.language import Language
from kbmatch.text.spellings import loose_key, variants, without_optional_marks
from kbmatch.text.spool import Tagged
from kbmatch.text.tagging import UNTAGGED, Analysis, PosTagger
from kbmatch.text.usage import Usage
from values import ValueMatcher


@dataclass(slots=True)
class _Draft:
    line: Line
    meanings: dict[Extent, Meaning] = field(default_factory=dict)


@dataclass(frozen=True)
class MatchingPass:
    """All that a worker needs to make its `Matcher`."""

    language: Language
    types: TypeSet
    layers: list[Layer]
    usage: Usage
    anywhere_keys: set[str]
    undecided_keys: set[str]
    spare_model: str | None
    """Where the corpus was not tagged, a model for the few sentences that need one."""
    rules: tuple[Rule, ...]

    def __call__(self) -> "Matcher":
        return Matcher(self)


class Matcher:
    def __init__(self, plan: MatchingPass) -> None:
        self.decider = Decider(
            [Lexicon(layer, plan.types) for layer in plan.layers], plan.types, plan.language
        )
        self._plan = plan
        self._finder = Finder(plan.language, plan.usage)
        self._clues = Clues(plan.types)
        self._variants = {
            loose_key(variant): (key, first, last, ending)
            for key in sorted(plan.anywhere_keys)
            for variant, first, last, ending in variants(key, plan.language)
        }
        self._terms = TermScanner([*plan.anywhere_keys, *self._variants])
        self._undecided = TermScanner(plan.undecided_keys)
        self._values = ValueMatcher(plan.types.as_json(), plan.language.code)
        self._sharers = {name: some for some in plan.types.shared_kinds.values() for name in some}
        self._is_partial = any(layer.source.coverage == "asked" for layer in plan.layers)

    def __call__(self, chunk: Tagged) -> list[Parsed]:
        drafts = [_Draft(line) for line in map(self._line, chunk.sentences, chunk.analyses)]
        self._look_up(drafts)
        self._tag_doubtful_terms(drafts)
        return list(map(self._parsed, drafts))

    def _look_up(self, drafts: list[_Draft]) -> None:
        """Ask about all the chunk's candidates at once, and then about the unknown ones' lemmas."""
        queries = [self._queries(draft.line) for draft in drafts]
        meanings = self.decider.look_up({query for some in queries for query in some.values()})
        for draft, some in zip(drafts, queries, strict=True):
            draft.meanings = {extent: meanings[query] for extent, query in some.items()}
        inflected = [(draft, *found) for draft in drafts for found in self._base_forms(draft)]
        meanings = self.decider.look_up({query for *_, query in inflected})
        for draft, extent, query in inflected:
            if meanings[query].verdict:
                draft.meanings[extent] = meanings[query]

    def _queries(self, line: Line) -> dict[Extent, Query]:
        at_candidate = dict.fromkeys(self._terms.scan(line.sentence.tokens), False)
        at_candidate |= dict.fromkeys(self._finder.spans(line), True)
        return {at: Query(line.name(*at), is_one) for at, is_one in at_candidate.items()}

    def _base_forms(self, draft: _Draft) -> Iterator[tuple[Extent, Query]]:
        """Give what to ask next about unknown names. Of those that are known, the last counts."""
        line, is_english = draft.line, self._plan.language.is_english
        is_plain = line.sentence.text.isascii() and not (line.analysis.lemmas or self._variants)
        for at in () if is_plain else draft.meanings:
            if draft.meanings[at].verdict:
                continue
            if lemma := line.uninflected(*at):
                yield at, Query(lemma, at_candidate=True)
            name = line.name(*at)
            if (bare := tidy(without_optional_marks(name))) != name:
                yield at, Query(bare, at_candidate=True)
            if variant := self._variants.get(loose_key(name_key(name))):
                key, first, last, ending = variant
                # "Williams" is not the plural of "William".
                is_name = line.is_name(at[1] - 1) and line.name(at[1] - 1, at[1]).istitle()
                if not (last and is_name and is_english):
                    yield at, Query(bare[first : len(bare) - last] + ending, False, key)

    def _tag_doubtful_terms(self, drafts: list[_Draft]) -> None:
        """In an untagged corpus, tag the sentences where a listed term may be an ordinary word."""
        language = self._finder.language
        doubtful = [
            draft
            for draft in (drafts if self._plan.spare_model else ())
            if any(may_be_ordinary(draft.line, name, language) for name in known_in(draft.meanings))
        ]
        tokens = [draft.line.sentence.tokens for draft in doubtful]
        tags = self._spare_tagger.tag(tokens) if tokens else []
        for draft, pos in zip(doubtful, tags, strict=True):
            draft.line = dataclasses.replace(draft.line, pos=pos)

    def _parsed(self, draft: _Draft) -> Parsed:
        line = draft.line
        _correct_borders(draft)
        self._match_values(draft)
        context = RuleContext(line, draft.meanings, self._finder, self._clues, self._plan.rules)
        names = read_names(context)
        if not line.sentence.text.isascii():
            names = with_heads_that_follow(Parsed(line.sentence, line.analysis, names), self._clues)
        if self._sharers:
            names = list(map(self._shared, names))
        for index, name in enumerate(names if self._is_partial else ()):
            is_unknown = name.reason is Reason.UNKNOWN
            if is_unknown and not self.decider.was_asked(line.name(name.start, name.end)):
                names[index] = replace(name, reason=Reason.NOT_ASKED)
        if self._plan.undecided_keys:
            names = self._with_undecided_phrases(line, names)
        return Parsed(line.sentence, line.analysis, names)

    def _shared(self, name: Evidence) -> Evidence:
        """A gazetteer gives a name to the first type of its kind, but knows nothing of roles."""
        if name.trust or not (types := self._sharers.get(name.label or "")):
            return name
        return replace(name, scores=dict.fromkeys(types, max(name.scores.values())))

    def _match_values(self, draft: _Draft) -> None:
        """A pattern's match is a known name too, unless the user has listed its words."""
        for start, end, types, kind in self._values.matches(draft.line.sentence):
            known = draft.meanings.get((start, end), NOTHING).verdict
            if not (known and known.is_term):
                why = (Reason.CHECKED, f"kind {kind}") if kind else (Reason.PATTERN, RULE)
                label = types[0] if len(types) == 1 else None
                verdict = Verdict(*why, shared_by(types), label, is_term=True, is_common_noun=True)
                draft.meanings[start, end] = Meaning(verdict)

    def _with_undecided_phrases(self, line: Line, names: list[Evidence]) -> list[Evidence]:
        """The longest phrase of `--undecided` takes in shorter names, and the type of its last."""
        extents = self._undecided.scan(line.sentence.tokens)
        for start, end in sorted(extents, key=lambda at: (at[0] - at[1], at[0])):
            inside = [name for name in names if start < name.end and name.start < end]
            if all(start <= n.start and n.end <= end and n.extent != (start, end) for n in inside):
                head = {name.label: 0.5 for name in inside if name.label and name.end == end}
                phrase = Evidence(start, end, RULE, head, Reason.LISTED_AS_UNDECIDED, Trust.USER)
                names = [*(name for name in names if name not in inside), phrase]
        return sorted(names, key=lambda name: name.start)

    @cached_property
    def _spare_tagger(self) -> PosTagger:
        return PosTagger(self._plan.spare_model)

    def _line(self, sentence: Sentence, analysis: Analysis) -> Line:
        line = self._finder.read(sentence, analysis)
        if self._plan.spare_model and self._needs_tags(line):
            return self._finder.read(sentence, *self._spare_tagger.analyse([sentence.tokens]))
        language, is_untagged = self._plan.language, analysis.pos.startswith(UNTAGGED)
        if is_untagged and not language.is_english and self._needs_tags(line):
            # Many languages have no tagger. There, a frequent first word is taken for no name.
            word = line.words[0]
            if is_frequent(word, language.code) and not self._finder.is_often_capitalised(word):
                line.looks[0] = Look.POSSIBLE
        return line

    def _needs_tags(self, line: Line) -> bool:
        """Before a listed term, capitals cannot tell "Visit Oslo" from "New York"; tags can."""
        tokens = line.sentence.tokens
        if line.looks[:2] != [Look.NAME] * 2 or not tokens[1].istitle():
            return False
        starts = {start for start, _ in self._terms.scan(tokens)}
        return 1 in starts and 0 not in starts


def _correct_borders(draft: _Draft) -> None:
    """Where the user cut a term out of a longer phrase, it stands alone there."""
    for first, stop in [at for at, meaning in draft.meanings.items() if meaning.is_split]:
        within = {at: m for at, m in draft.meanings.items() if first <= at[0] < at[1] <= stop}
        for start, end, verdict in known_in(within):
            if verdict.is_term and verdict.types:
                draft.line.looks[start:end] = [Look.PLAIN] * (end - start)
                for at in within.keys() - {(start, end)}:
                    if at[0] < end and start < at[1] and not start <= at[0] < at[1] <= end:
                        draft.meanings.pop(at, None)
