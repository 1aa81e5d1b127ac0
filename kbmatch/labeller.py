"""Distant labelling, from passages to labelled sentences.

The sources give evidence, `model/label_model.py` weighs it, and `model/decoder.py` decides.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import chain, islice
from typing import Self

from msgspec.structs import replace

from corpora import BondnerError, Document, Passage, Sentence
from corpora.io import scratch_folder
from corpora.runtime import DiskQueue, Engine, Processes, log, progress
from gazetteers import Knowledge, TypeSet
from gazetteers.sources import SourceSpec, read_term_lines
from kbmatch.candidates import questions
from kbmatch.candidates.names import Finder
from kbmatch.evidence import EvidenceSource, SourceContext, Teacher
from kbmatch.evidence.gold import GoldSource
from kbmatch.evidence.kinds import KindSource
from kbmatch.evidence.names.matcher import MatchingPass
from kbmatch.evidence.names.rules import RULES
from kbmatch.evidence.recogniser import Recogniser
from kbmatch.evidence.role import RoleSource
from kbmatch.evidence.shapes import ShapeSource
from kbmatch.evidence.source import Parsed
from kbmatch.explanation import Explanation, explanations
from kbmatch.links import Linker
from kbmatch.model.block import Block, in_blocks
from kbmatch.model.decoder import Decoded, decode, decode_predicted
from kbmatch.model.label_model import LabelModel
from kbmatch.options import LabelOptions, Summary
from kbmatch.stand_ins import StandIns
from kbmatch.tagger_choice import choose_tagger
from kbmatch.text.frequency import is_frequent
from kbmatch.text.language import language_of
from kbmatch.text.mismatch import is_in_lower_case, warn_of_another_language
from kbmatch.text.spacy_model import model_at_hand
from kbmatch.text.spool import Spool, TaggingPass
from values import ValueMatcher


class Labeller:
    """Opens the sources once, and labels any number of corpora. Use it in a `with` block.

    Args:
        options: The types and sources.
        models: Opens the sources that ask pretrained models, once the types are known.
        gold: Sentences that are trusted whole, and refit the label model.
        held_out: Gold that labels only its own sentences, and teaches nothing.
    """

    def __init__(
        self,
        options: LabelOptions | None = None,
        models: Callable[[SourceContext, ExitStack], Sequence[EvidenceSource]] | None = None,
        gold: Sequence[Sentence] = (),
        held_out: Sequence[Sentence] = (),
    ) -> None:
        self._options = options = options or LabelOptions()
        if options.candidates not in (None, "pos", "shape"):
            raise BondnerError(f"candidates must be pos or shape, not {options.candidates!r}")
        if not models and any(SourceSpec.parse(one).kind == "tagger" for one in options.sources):
            raise BondnerError("a pretrained tagger is a source only for label, explain and run")
        self._undecided = {t.key for path in options.undecided for t in read_term_lines(path, "")}
        self._language = language_of(options.language, options.language_file)
        self._weights = LabelModel.load(options.label_model)
        with ExitStack() as opened:
            self._knowledge = knowledge = Knowledge(
                options.sources,
                options.types,
                options.language,
                options.wikidata,
                opened.enter_context(scratch_folder()),
                with_builtin=options.builtin,
            )
            opened.callback(knowledge.close)
            labels = [span.label for sentence in (*gold, *held_out) for span in sentence.spans]
            labels += [name for source in options.extra_sources for name in source.types]
            self.types = knowledge.types = types = knowledge.types.including(labels)
            self._gold = [_under(types, sentence, number) for number, sentence in enumerate(gold)]
            self._truth = GoldSource(self._gold, [_under(types, one, 0) for one in held_out])
            self._has_truth = bool(gold or held_out)
            self.summary = Summary(spans=Counter(dict.fromkeys(types.types, 0)))
            listed = knowledge.listed_types | {*map(types.own_name, labels)}
            self._context = SourceContext(types, listed, self._language, self.summary.missing)
            self._models = models(self._context, opened) if models else ()
            self.teacher = next((one for one in self._models if isinstance(one, Teacher)), None)
            self._sample: list[Sentence] = []
            self._opened = opened.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._opened.close()

    def label(
        self, passages: Iterable[Passage], engine: Engine | None = None
    ) -> Iterator[Sentence]:
        """Read the whole corpus, spooling it to disk, and then yield its sentences in order.

        Args:
            passages: Documents, or sentences with their tokens.
            engine: What shares out the work; by default, this machine's processes.
        """
        for number, decoded in enumerate(self.decode(passages, engine)):
            sentence = decoded.labelled(self._language.code, self.types.exhaustive)
            if not number:
                sentence = replace(sentence, type_set=self.types.as_json() or None)
                stand_ins = StandIns(self._knowledge, self._sample) if self._models else None
            self.summary.add(sentence)
            yield stand_ins.added_to(sentence) if stand_ins else sentence

    def decode(
        self, passages: Iterable[Passage], engine: Engine | None = None
    ) -> Iterator[Decoded]:
        """As `label`, but with every decision and the evidence behind it."""
        engine = engine or Processes(self._options.jobs)
        with Spool() as spool:
            plan = self._prepare(passages, spool, engine)
            self._sample = [sentence for chunk in islice(spool, 1) for sentence in chunk.sentences]
            self._give_hints(self._sample)
            blocks = self._blocks(spool, plan, engine)
            corpus = (one for b, model in blocks for one in decode(b, model.judge(b).distributions))
            with progress("Labelling", "words", spool.words) as advance:
                for decoded in self._linked(islice(corpus, len(self._gold), None)):
                    advance(len(decoded.sentence.tokens))
                    yield decoded

    def evidence(self, passages: Iterable[Passage]) -> Iterator[Block]:
        """Give what the sources say of a corpus, for fitting a label model."""
        engine = Processes(self._options.jobs)
        with Spool() as spool:
            plan = self._prepare(passages, spool, engine)
            yield from (block for block, _ in self._blocks(spool, plan, engine))

    def explain(self, text: str) -> list[Explanation]:
        """Say for each candidate in a text what the sources know, and what was decided.

        Args:
            text: Some sentences.
        """
        found, skipped = [], len(self._gold)
        with Spool() as spool:
            plan = self._prepare([Document(text)], spool, Processes(1))
            for block, model in self._blocks(spool, plan, Processes(1)):
                verdicts = model.judge(block)
                decoded = islice(decode(block, verdicts.distributions), skipped, None)
                found += explanations(decoded, verdicts, plan().decider)
                skipped = 0
        return found

    def link(self, tagged: Iterable[Sentence]) -> Iterator[Sentence]:
        """Apply the user's lists and blocks to a tagger's sentences, and give entities Q-ids."""
        unknown = set[str]()
        with Spool() as spool:
            plan = self._prepare(tagged, spool, Processes(1), is_tagged=True)
            corpus = chain.from_iterable(Processes(self._options.jobs)(plan, spool))
            blocks = self.types.blocks
            for decoded in self._linked(
                decode_predicted(one, self.types, blocks) for one in corpus
            ):
                unknown |= {d.label for d in decoded.decisions if d.label} - self.types.types.keys()
                yield decoded.labelled(self._language.code, None)
        if unknown and any(layer.has_items for layer in plan.layers):
            log.warning(
                "No Q-ids for %s: pass the --types that define them.", ", ".join(sorted(unknown))
            )

    def _blocks(
        self, spool: Spool, plan: MatchingPass, engine: Engine
    ) -> Iterator[tuple[Block, LabelModel]]:
        """Give each block with the model for it, which trusted sentences have refitted."""
        sources: list[EvidenceSource] = [self._truth] if self._has_truth else []
        sources += [Recogniser(self.types, self._language)] if spool.has_names else []
        sources += [
            one for one in (KindSource(self._context), ShapeSource(self.types)) if one.types
        ]
        sources += [*self._options.extra_sources, *self._models]
        if not any(isinstance(source, RoleSource) for source in sources):
            sources += [roles] if (roles := RoleSource(self._context)).types else []
        corpus: Iterable[Parsed] = chain.from_iterable(engine(plan, spool))
        with DiskQueue[Parsed]() as kept:
            if self._models or self._options.extra_sources:
                for parsed in corpus:
                    kept.put(parsed)
                corpus = kept
                for source in sources:
                    source.study(corpus)
            gold, model = len(self._gold), None
            if self.teacher:
                model = self._taught(self.teacher, corpus, sources)
            for sentences in in_blocks(corpus, gold):
                block, gold = Block(sentences, sources, self._context, gold), 0
                model = model or self._weights.refitted(block)
                yield block, model

    def _taught(
        self, teacher: Teacher, corpus: Iterable[Parsed], sources: list[EvidenceSource]
    ) -> LabelModel:
        """Let the teacher ask, and refit the model on the gold and the teacher's pool."""
        gold = len(self._gold)
        distinct = {p.sentence.line: p for p in corpus if p.sentence.line in teacher.pool}
        pool = [*islice(corpus, gold), *distinct.values()]

        def draft() -> list[Sentence]:
            block = Block(pool, sources, self._context, gold)
            decoded = decode(block, self._weights.refitted(block).judge(block).distributions)
            return [one.labelled(self._language.code, None) for one in decoded]

        teacher.teach(draft)
        return self._weights.refitted(Block(pool, sources, self._context, gold))

    def _linked(self, corpus: Iterable[Decoded]) -> Iterable[Decoded]:
        layers = [layer for layer in self._knowledge.layers if layer.has_items]
        return Linker(layers, self.types, self._language).apply(corpus) if layers else corpus

    def _prepare(
        self, passages: Iterable[Passage], spool: Spool, engine: Engine, is_tagged: bool = False
    ) -> MatchingPass:
        """Spool the corpus, and fetch what the sources hold for it."""
        knowledge, language = self._knowledge, self._options.language
        with_phrases = bool(knowledge.scanned_layers or self._undecided)
        unlisted = bool(knowledge.list_anywhere_types())
        wants_phrases, missing = bool(self._models) or unlisted, self.summary.missing
        model = (
            None if is_tagged else choose_tagger(self._options, knowledge, wants_phrases, missing)
        )
        values = ValueMatcher(self.types.as_json(), language)
        tagging = TaggingPass(
            language=language,
            model=model,
            with_phrases=with_phrases,
            with_names=bool(self._models) or self.types.has_name_kinds,
            is_cached=bool(knowledge.cache),  # If the service fails, a rerun goes straight on.
            retokenisers=[values.retokenised, *[self._truth.retokeniser] * self._has_truth],
        )
        spool.fill(chain(self._gold, passages), tagging, engine)
        finder = Finder(self._language, spool.usage)
        tallies = (
            questions.of_entities(chunk, unlisted)
            if is_tagged
            else questions.of_candidates(chunk, finder, unlisted)
            for chunk in spool
        )
        vars(self.summary).update(
            knowledge.ask_wikidata(tallies, partial(is_frequent, language=language))
        )
        if self.summary.lacking:
            missing.add("some of Wikidata's names")
        keys = knowledge.anywhere_keys(partial(spool.phrases.may_occur_inflected, self._language))
        is_tagger_optional = not (tagging.model or self._options.candidates)
        return MatchingPass(
            language=self._language,
            types=self.types,
            layers=knowledge.layers,
            usage=spool.usage,
            anywhere_keys=keys,
            undecided_keys=set(filter(spool.phrases.may_occur, self._undecided)),
            spare_model=model_at_hand(language) if is_tagger_optional else None,
            rules=RULES,
        )

    def _give_hints(self, sample: list[Sentence]) -> None:
        warn_of_another_language(sample, self._language)
        if is_in_lower_case(sample) and not self._models and not self._knowledge.scanned_layers:
            log.warning(
                "The text is in lower case, and these sources go mostly by capitals. "
                'Pass --guesser auto or a term list, or give the types match = "anywhere".'
            )


def _under(types: TypeSet, gold: Sentence, number: int) -> Sentence:
    """Spell a gold sentence's types as the set does, and make it a document of its own."""
    spans = tuple(replace(span, label=types.own_name(span.label)) for span in gold.spans)
    return replace(gold, spans=spans, doc=f"gold {number}")
