"""Labelling one chunk of sentences, in this process or another. `kbmatch.steps` has the order."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from msgspec.structs import replace

from corpora import Sentence
from gazetteers import TypeSet
from gazetteers.lookup import Lexicon
from gazetteers.store import Layer
from kbmatch.candidates.names import Extent, Finder, Line, Look
from kbmatch.candidates.patterns import PatternScanner
from kbmatch.candidates.terms import TermScanner
from kbmatch.mentions import Mention, Outcome, Reason, Settled, Step
from kbmatch.resolve.recogniser import Recogniser
from kbmatch.resolve.rules.heads import with_heads_that_follow
from kbmatch.resolve.rules.ordinary import may_be_ordinary
from kbmatch.resolve.scene import Clues, Rule, Scene, known_in
from kbmatch.resolve.senses import NOTHING, Decider, Meaning, Query, Verdict
from kbmatch.resolve.spans import settle
from kbmatch.text.language import Language
from kbmatch.text.spool import Tagged
from kbmatch.text.tagging import Analysis, PosTagger
from kbmatch.text.usage import Usage


@dataclass(slots=True)
class Draft:
    """A sentence on its way through the steps."""

    line: Line
    meanings: dict[Extent, Meaning] = field(default_factory=dict)
    mentions: list[Mention] = field(default_factory=list)


SentenceStep = Callable[["Matcher", list[Draft]], None]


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
    steps: tuple[SentenceStep, ...]
    rules: tuple[Rule, ...]

    def __call__(self) -> "Matcher":
        return Matcher(self)

    def finder(self) -> Finder:
        return Finder(self.language, self.usage)


class Matcher:
    def __init__(self, plan: MatchingPass) -> None:
        self.decider = Decider([Lexicon(layer, plan.types) for layer in plan.layers], plan.types)
        self._plan = plan
        self._finder = plan.finder()
        self._recogniser = Recogniser(plan.types, self._finder)
        self._clues = Clues(plan.types)
        self._terms = TermScanner(plan.anywhere_keys)
        self._undecided = TermScanner(plan.undecided_keys)
        self._patterns = PatternScanner(plan.types)

    def __call__(self, chunk: Tagged) -> list[Settled]:
        drafts = [Draft(line) for line in map(self._read, chunk.sentences, chunk.analyses)]
        for step in self._plan.steps:
            step(self, drafts)
        return [Settled(draft.line.sentence, draft.line.pos, draft.mentions) for draft in drafts]

    def look_up_names(self, drafts: list[Draft]) -> None:
        """Ask the sources, once for the whole chunk, about every term and candidate."""
        queries = [self._queries(draft.line) for draft in drafts]
        meanings = self.decider.look_up({query for own in queries for query in own.values()})
        for draft, own in zip(drafts, queries, strict=True):
            draft.meanings = {extent: meanings[query] for extent, query in own.items()}

    def look_up_lemmas(self, drafts: list[Draft]) -> None:
        """An inflected name that no source knows means what its lemma does."""
        unknown = [
            (draft, at, Query(lemma, at_candidate=True))
            for draft in drafts
            for at in (draft.meanings if draft.line.analysis.lemmas else ())
            if draft.meanings[at].verdict is None and (lemma := draft.line.uninflected(*at))
        ]
        meanings = self.decider.look_up({query for *_, query in unknown})
        for draft, at, query in unknown:
            if meanings[query].verdict:
                draft.meanings[at] = meanings[query]

    def correct_borders(self, drafts: list[Draft]) -> None:
        """Where the user cut a term out of a longer phrase, it stands alone there."""
        for draft in drafts:
            for first, stop in [at for at, meaning in draft.meanings.items() if meaning.is_split]:
                within = {
                    at: m for at, m in draft.meanings.items() if first <= at[0] < at[1] <= stop
                }
                for start, end, verdict in known_in(within):
                    if verdict.is_term and verdict.types:
                        draft.line.looks[start:end] = [Look.PLAIN] * (end - start)
                        for at in within.keys() - {(start, end)}:
                            if at[0] < end and start < at[1] and not start <= at[0] < at[1] <= end:
                                draft.meanings.pop(at, None)

    def tag_doubtful_terms(self, drafts: list[Draft]) -> None:
        """In an untagged corpus, tag the sentences where a listed term may be an ordinary word."""
        language = self._finder.language
        doubtful = [
            draft
            for draft in (drafts if self._plan.spare_model else ())
            if any(may_be_ordinary(draft.line, name, language) for name in known_in(draft.meanings))
        ]
        tags = (
            self._spare_tagger.tag([d.line.sentence.tokens for d in doubtful]) if doubtful else []
        )
        for draft, pos in zip(doubtful, tags, strict=True):
            draft.line = dataclasses.replace(draft.line, pos=pos)

    def match_patterns(self, drafts: list[Draft]) -> None:
        """A match is a known name too. It yields to the user's lists, and to earlier types."""
        for draft in drafts:
            for extent, label in reversed(list(self._patterns.scan(draft.line.sentence.tokens))):
                known = draft.meanings.get(extent, NOTHING)
                if label not in known.blocked and not (known.verdict and known.verdict.is_term):
                    why = Outcome.LABELLED, Step.RULE, Reason.PATTERN, (label,), Step.RULE.value
                    verdict = Verdict(*why, is_term=True, is_common_noun=True)
                    draft.meanings[extent] = Meaning(verdict)

    def apply_rules(self, drafts: list[Draft]) -> None:
        for draft in drafts:
            scene = Scene(draft.line, draft.meanings, self._finder, self._clues, self._plan.rules)
            draft.mentions = settle(scene)

    def weigh_recogniser(self, drafts: list[Draft]) -> None:
        for draft in drafts:
            if draft.line.analysis.names:
                draft.mentions = self._recogniser.revised(draft.line, draft.mentions)

    def take_in_heads(self, drafts: list[Draft]) -> None:
        for draft in drafts:
            if not draft.line.sentence.text.isascii():
                draft.mentions = with_heads_that_follow(draft.line, draft.mentions, self._clues)

    def apply_blocks(self, drafts: list[Draft]) -> None:
        """No rule gives a name a type that the user blocked for it."""
        for draft in drafts:
            for index, m in enumerate(draft.mentions):
                if m.label in draft.meanings.get((m.start, m.end), NOTHING).blocked:
                    why = Outcome.REJECTED, Step.USER, Reason.BLOCKED
                    draft.mentions[index] = Mention(m.start, m.end, *why, is_final=True)

    def note_gaps_in_cache(self, drafts: list[Draft]) -> None:
        """Tell a name that Wikidata lacks from one that it was never asked for."""
        is_partial = any(layer.source.coverage == "asked" for layer in self._plan.layers)
        for draft in drafts if is_partial else ():
            for index, m in enumerate(draft.mentions):
                is_unknown = m.reason is Reason.UNKNOWN
                if is_unknown and not self.decider.was_asked(draft.line.name(m.start, m.end)):
                    draft.mentions[index] = replace(m, reason=Reason.NOT_ASKED)

    def mark_listed_doubts(self, drafts: list[Draft]) -> None:
        """Mark the phrases of `--undecided`, the longest first, over any names inside them.

        One that ends in a labelled name has that name's type.
        """
        why = Outcome.UNDECIDED, Step.USER, Reason.LISTED_AS_UNDECIDED
        for draft in drafts if self._plan.undecided_keys else ():
            extents = self._undecided.scan(draft.line.sentence.tokens)
            for start, end in sorted(extents, key=lambda at: (at[0] - at[1], at[0])):
                phrase = Mention(start, end, *why)
                inside = list(filter(phrase.overlaps, draft.mentions))
                if all(map(phrase.takes_in, inside)):
                    head = tuple(m.label for m in inside if m.label and m.end == end)
                    draft.mentions = [m for m in draft.mentions if m not in inside]
                    draft.mentions.append(replace(phrase, types=head))
            draft.mentions.sort(key=lambda mention: mention.start)

    @cached_property
    def _spare_tagger(self) -> PosTagger:
        return PosTagger(self._plan.spare_model)

    def _read(self, sentence: Sentence, analysis: Analysis) -> Line:
        line = self._finder.read(sentence, analysis)
        if self._plan.spare_model and self._needs_tags(line):
            return self._finder.read(sentence, *self._spare_tagger.analyse([sentence.tokens]))
        return line

    def _needs_tags(self, line: Line) -> bool:
        """Before a listed term, capitals cannot tell "Visit Oslo" from "New York"; tags can."""
        tokens = line.sentence.tokens
        if line.looks[:2] != [Look.NAME] * 2 or not tokens[1].istitle():
            return False
        starts = {start for start, _ in self._terms.scan(tokens)}
        return 1 in starts and 0 not in starts

    def _queries(self, line: Line) -> dict[Extent, Query]:
        at_candidate = dict.fromkeys(self._terms.scan(line.sentence.tokens), False)
        at_candidate |= dict.fromkeys(self._finder.spans(line), True)
        return {at: Query(line.name(*at), is_one) for at, is_one in at_candidate.items()}
