"""The two passes over a chunk of the corpus. Each can be sent to another process or machine."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from corpora import Sentence
from corpora.sentences import Passage
from gazetteers.lexicon import Layer, Lexicon
from gazetteers.typesets import TypeSet
from kbmatch.candidates import Extent, Finder, Line, Look
from kbmatch.context import Settled
from kbmatch.deciding import NOTHING, UNKNOWN, Decider, Meaning, Query, Verdict
from kbmatch.language import language_of
from kbmatch.mentions import Mention, Outcome
from kbmatch.rules import RULE, Rules
from kbmatch.scanning import PatternScanner, TermScanner
from kbmatch.settling import Settlement
from kbmatch.tagging import PosTagger, Segmenter
from kbmatch.usage import Tally, Usage

LISTED_AS_UNDECIDED = "listed as undecided"


class Tagged(Struct, frozen=True):
    """Sentences, and a part-of-speech letter for each of their tokens."""

    sentences: list[Sentence]
    pos: list[str]


@dataclass(frozen=True)
class TaggingPass:
    language: str
    model: str | None
    with_phrases: bool

    def __call__(self) -> Callable[[list[Passage]], tuple[Tagged, Tally]]:
        segmenter, tagger = Segmenter(self.language), PosTagger(self.model)

        def tag(passages: list[Passage]) -> tuple[Tagged, Tally]:
            sentences = list(segmenter.sentences(passages))
            tokens = [sentence.tokens for sentence in sentences]
            return Tagged(sentences, tagger.tag(tokens)), Tally.of(tokens, self.with_phrases)

        return tag


@dataclass(frozen=True)
class MatchingPass:
    language: str
    types: TypeSet
    layers: list[Layer]
    usage: Usage
    anywhere_keys: set[str]
    undecided_keys: set[str]
    spare_model: str | None
    """Where the corpus was not tagged, a model for the few sentences that need one."""

    def __call__(self) -> "Matcher":
        return Matcher(self)


class Matcher:
    def __init__(self, plan: MatchingPass) -> None:
        self.lexicons = [Lexicon(layer, plan.types) for layer in plan.layers]
        self.decider = Decider(self.lexicons, plan.types)
        self._finder = Finder(language_of(plan.language), plan.usage)
        self._rules = Rules(plan.types, self._finder)
        self._terms = TermScanner(plan.anywhere_keys)
        self._undecided = TermScanner(plan.undecided_keys)
        self._patterns = PatternScanner(plan.types)
        self._spare_model = plan.spare_model
        self._has_cache = any(layer.source.coverage == "asked" for layer in plan.layers)

    def __call__(self, chunk: Tagged) -> list[Settled]:
        lines = list(map(self._read, chunk.sentences, chunk.pos))
        queries = list(map(self._queries, lines))
        meanings = self.decider.look_up({query for own in queries for query in own.values()})
        return [
            (
                line.sentence,
                self._mentions(line, {at: meanings[query] for at, query in own.items()}),
            )
            for line, own in zip(lines, queries, strict=True)
        ]

    @cached_property
    def _spare_tagger(self) -> PosTagger:
        return PosTagger(self._spare_model)

    def _read(self, sentence: Sentence, pos: str) -> Line:
        """Before a listed term, capitals cannot tell "Visit Oslo" from "New York"; tags can."""
        line = self._finder.read(sentence, pos)
        if self._spare_model and line.looks[:2] == [Look.NAME] * 2 and sentence.tokens[1].istitle():
            starts = {start for start, _ in self._terms.scan(sentence.tokens)}
            if 1 in starts and 0 not in starts:
                return self._finder.read(sentence, *self._spare_tagger.tag([sentence.tokens]))
        return line

    def _queries(self, line: Line) -> dict[Extent, Query]:
        anywhere = {
            at: Query(line.name(*at), False) for at in self._terms.scan(line.sentence.tokens)
        }
        return anywhere | {at: Query(line.name(*at), True) for at in self._finder.spans(line)}

    def _mentions(self, line: Line, meanings: dict[Extent, Meaning]) -> list[Mention]:
        tokens = line.sentence.tokens
        for extent, type_name in reversed(list(self._patterns.scan(tokens))):
            known = meanings.get(extent, NOTHING)
            if type_name not in known.blocked and not (known.verdict and known.verdict.is_term):
                verdict = Verdict(
                    Outcome.LABELLED,
                    "pattern",
                    (type_name,),
                    RULE,
                    is_term=True,
                    is_common_noun=True,
                )
                meanings[extent] = Meaning(verdict)
        mentions = Settlement(line, meanings, self._finder, self._rules).mentions()
        if self._has_cache:
            mentions = [self._with_cache_reason(line, mention) for mention in mentions]
        if phrases := list(self._undecided.scan(tokens)):
            mentions = _with_listed_phrases(mentions, phrases, len(tokens))
        return mentions

    def _with_cache_reason(self, line: Line, mention: Mention) -> Mention:
        if mention.reason != UNKNOWN:
            return mention
        return replace(
            mention, reason=self.decider.why_unknown(line.name(mention.start, mention.end))
        )


def _with_listed_phrases(
    mentions: list[Mention], phrases: list[Extent], size: int
) -> list[Mention]:
    """Mark the phrases that overlap no other decision, the longest first."""
    taken = [False] * size
    for mention in mentions:
        taken[mention.start : mention.end] = [True] * mention.length
    added = []
    for start, end in sorted(phrases, key=lambda extent: (extent[0] - extent[1], extent[0])):
        if not any(taken[start:end]):
            taken[start:end] = [True] * (end - start)
            added.append(Mention(start, end, Outcome.UNDECIDED, LISTED_AS_UNDECIDED))
    return sorted(mentions + added, key=lambda mention: mention.start)
