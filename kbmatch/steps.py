"""How a label is decided: every step, in order.

Gold sentences stand, and then the user's own word (lists and blocks).
Gazetteers, rules, the document and the guesser are evidence, and a later step may revise an
earlier one. What none of them settles stays undecided.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from corpora import Sentence
from corpora.runtime import Engine
from kbmatch.mentions import Settled
from kbmatch.resolve.matcher import Matcher, MatchingPass, SentenceStep
from kbmatch.revise.advice import Adviser, advised
from kbmatch.revise.document import DocumentEvidence
from kbmatch.revise.gold import GoldEvidence
from kbmatch.revise.links import Linker
from kbmatch.revise.predictions import under_the_users_word
from kbmatch.revise.shortlist import Shortlist
from kbmatch.text.spool import Tagged

CorpusStep = Callable[[Iterable[Settled]], Iterator[Settled]]

# These see one sentence at a time, and run on every core.
SENTENCE_STEPS: tuple[SentenceStep, ...] = (
    Matcher.look_up_names,
    Matcher.look_up_lemmas,
    Matcher.correct_borders,
    Matcher.tag_doubtful_terms,
    Matcher.match_patterns,
    Matcher.apply_rules,  # Listed in kbmatch/resolve/rules.
    Matcher.weigh_recogniser,
    Matcher.take_in_heads,
    Matcher.apply_blocks,
    Matcher.note_gaps_in_cache,
    Matcher.mark_listed_doubts,
)


def corpus_steps(
    plan: MatchingPass, adviser: Adviser | None, gold: Sequence[Sentence]
) -> Iterator[CorpusStep]:
    """These see the sentences in order, and run on the driver."""
    yield DocumentEvidence(plan.types).apply
    if gold:
        yield (from_gold := GoldEvidence(gold)).as_evidence
    if adviser:
        yield lambda settled: advised(settled, adviser)
    if plan.undecided_keys:
        yield Shortlist(plan.undecided_keys).apply
    if gold:
        yield from_gold.as_truth
    yield from _linking(plan)


def steps_over_predictions(plan: MatchingPass) -> Iterator[CorpusStep]:
    """With `predict --kb`, a tagger has weighed the evidence already."""
    yield lambda settled: under_the_users_word(settled, plan.types)
    yield from _linking(plan)


def _linking(plan: MatchingPass) -> Iterator[CorpusStep]:
    if layers := [layer for layer in plan.layers if layer.has_items]:
        yield Linker(layers, plan.types).apply


def run_steps(
    chunks: Iterable[Tagged], plan: MatchingPass, engine: Engine, steps: Iterable[CorpusStep]
) -> Iterator[Settled]:
    settled: Iterator[Settled] = chain.from_iterable(engine(plan, chunks))
    for step in steps:
        settled = step(settled)
    return settled
