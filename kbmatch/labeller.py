"""Distant labelling, from passages to labelled sentences."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from typing import Any, Literal, Self

from msgspec.structs import replace

from corpora import BondnerError, Document, Passage, Sentence, text_key, with_labels_of
from corpora.io import StrPath, scratch_folder
from corpora.runtime import Engine, Processes, log, progress
from gazetteers import Knowledge, TypeSet, WikidataOptions
from gazetteers.sources import read_term_lines
from kbmatch.candidates import questions
from kbmatch.candidates.names import Finder
from kbmatch.explanation import Explanation, explanations
from kbmatch.resolve.matcher import MatchingPass
from kbmatch.resolve.rules import RULES
from kbmatch.revise.advice import AdviserMaker, Brief
from kbmatch.revise.stand_ins import StandIns
from kbmatch.steps import SENTENCE_STEPS, corpus_steps, run_steps, steps_over_predictions
from kbmatch.text.frequency import is_frequent
from kbmatch.text.language import language_of
from kbmatch.text.mismatch import is_in_lower_case, warn_of_another_language
from kbmatch.text.spacy_model import find_model, has_usual_model, model_at_hand, usual_model
from kbmatch.text.spool import Spool, TaggingPass, tag_folder


@dataclass(frozen=True, kw_only=True)
class LabelOptions:
    """`sources` are as for `--kb`: they add to `builtin`, unless that is turned off.

    With no `types`, those follow from the sources.
    """

    sources: Sequence[StrPath] = ()
    builtin: bool = True
    types: TypeSet | None = None
    wikidata: WikidataOptions = field(default_factory=WikidataOptions)
    candidates: Literal["pos", "shape"] | None = None
    language: str = "en"
    spacy_model: str | None = None
    undecided: Sequence[StrPath] = ()
    jobs: int | None = None
    language_file: StrPath | None = None


@dataclass
class Summary:
    """Counts of what has been labelled so far. The cache's counts are of spellings.

    `missing` names what was asked for and could not be used, in whole or in part.
    """

    sentences: int = 0
    words: int = 0
    spans: Counter[str] = field(default_factory=Counter)
    undecided: int = 0
    suspect: int = 0
    cached: int = 0
    fetched: int = 0
    lacking: int = 0
    requests: int = 0
    missing: set[str] = field(default_factory=set)

    def add(self, sentence: Sentence) -> None:
        self.sentences += 1
        self.words += len(sentence.tokens)
        for span in sentence.spans:
            self.spans[span.label] += 1
        self.undecided += len(sentence.undecided)
        self.suspect += len(sentence.suspect)


class Labeller:
    """Opens the sources once, and labels any number of corpora. Use it in a `with` block."""

    def __init__(
        self,
        options: LabelOptions | None = None,
        adviser: AdviserMaker | None = None,
        gold: Sequence[Sentence] = (),
        held_out: Sequence[Sentence] = (),
    ) -> None:
        """`held_out` is gold too, but labels only its own sentences and teaches nothing."""
        self._options = options = options or LabelOptions()
        if options.candidates not in (None, "pos", "shape"):
            raise BondnerError(f"candidates must be pos or shape, not {options.candidates!r}")
        self._undecided = {t.key for path in options.undecided for t in read_term_lines(path, "")}
        with ExitStack() as opened:
            scratch = opened.enter_context(scratch_folder())
            self._knowledge = Knowledge(
                options.sources,
                options.types,
                options.language,
                options.wikidata,
                scratch,
                with_builtin=options.builtin,
            )
            opened.callback(self._knowledge.close)
            self._language = language_of(options.language, options.language_file)
            labels = dict.fromkeys(
                span.label for sentence in (*gold, *held_out) for span in sentence.spans
            )
            self._knowledge.types = types = self._knowledge.types.including(labels)
            self._gold = [_under(types, sentence, number) for number, sentence in enumerate(gold)]
            truth = [*self._gold, *(_under(types, sentence, 0) for sentence in held_out)]
            self._truth = {text_key(s): s for s in truth}
            self.summary = Summary(spans=Counter(dict.fromkeys(types.types, 0)))
            listed = self._knowledge.listed_types | {*map(types.own_name, labels)}
            brief = Brief(types, listed, self._language, self._gold, self.summary.missing)
            self._adviser = opened.enter_context(adviser(brief)) if adviser else None
            self._opened = opened.pop_all()
        self.types = self._knowledge.types

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._opened.close()

    def label(
        self, passages: Iterable[Passage], engine: Engine | None = None
    ) -> Iterator[Sentence]:
        """Read the whole corpus, spooling it to disk, and then yield its sentences in order."""
        engine = engine or Processes(self._options.jobs)
        with Spool() as spool:
            plan = self._prepare(passages, spool, engine)
            type_set: dict[str, Any] | None = self.types.as_json()
            sample = [sentence for chunk in islice(spool, 1) for sentence in chunk.sentences]
            stand_ins = StandIns(self._knowledge, sample) if self._adviser else None
            self._give_hints(sample)
            with progress("Labelling", "words", spool.words) as advance:
                for settled in run_steps(
                    spool, plan, engine, corpus_steps(plan, self._adviser, self._gold)
                ):
                    sentence = settled.labelled(plan.language.code, self.types.exhaustive)
                    sentence, type_set = replace(self._corrected(sentence), type_set=type_set), None
                    self.summary.add(sentence)
                    advance(len(sentence.tokens))
                    yield stand_ins.added_to(sentence) if stand_ins else sentence

    def explain(self, text: str) -> list[Explanation]:
        """Say for each candidate in a text what the sources know, and what was decided."""
        with Spool() as spool:
            plan = self._prepare([Document(text)], spool, Processes(1))
            steps = corpus_steps(plan, self._adviser, self._gold)
            settled = run_steps(spool, plan, Processes(1), steps)
            return explanations(settled, plan().decider)

    def link(self, tagged: Iterable[Sentence]) -> Iterator[Sentence]:
        """Apply the user's lists and blocks to a tagger's sentences, and give entities Q-ids."""
        unknown = set[str]()
        with Spool() as spool:
            plan = self._prepare(tagged, spool, Processes(1), is_tagged=True)
            engine = Processes(self._options.jobs)
            for settled in run_steps(spool, plan, engine, steps_over_predictions(plan)):
                unknown.update(
                    m.types[0] for m in settled.mentions if m.label not in self.types.types
                )
                yield settled.labelled(plan.language.code, None)
        if unknown and any(layer.has_items for layer in plan.layers):
            log.warning(
                "No Q-ids for %s: pass the --types that define them.", ", ".join(sorted(unknown))
            )

    def _corrected(self, sentence: Sentence) -> Sentence:
        truth = self._truth and self._truth.get(text_key(sentence))
        if not truth or (truth.tokens == sentence.tokens and truth in self._gold):
            return sentence
        spans = tuple(replace(span, source="gold", score=1.0) for span in truth.spans)
        return replace(
            with_labels_of(sentence, replace(truth, spans=spans)), undecided=(), suspect=()
        )

    def _prepare(
        self, passages: Iterable[Passage], spool: Spool, engine: Engine, is_tagged: bool = False
    ) -> MatchingPass:
        """Spool the corpus, and fetch what the sources hold for it."""
        knowledge, language = self._knowledge, self._options.language
        with_phrases = bool(knowledge.scanned_layers or self._undecided)
        unlisted = bool(knowledge.list_anywhere_types())
        model = None if is_tagged else self._model(needs_phrases=unlisted)
        # Where the service may fail, the tags are kept, so that a rerun goes straight on.
        tagging = TaggingPass(
            language, model, with_phrases, tag_folder() if knowledge.cache else None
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
            self.summary.missing.add("some of Wikidata's names")
        keys = knowledge.anywhere_keys(spool.phrases.may_occur)
        is_tagger_optional = not (tagging.model or self._options.candidates)
        return MatchingPass(
            language=self._language,
            types=self.types,
            layers=knowledge.layers,
            usage=spool.usage,
            anywhere_keys=keys,
            undecided_keys=set(filter(spool.phrases.may_occur, self._undecided)),
            spare_model=model_at_hand(language) if is_tagger_optional else None,
            steps=SENTENCE_STEPS,
            rules=RULES,
        )

    def _give_hints(self, sample: list[Sentence]) -> None:
        warn_of_another_language(sample, self._language)
        if is_in_lower_case(sample) and not self._adviser and not self._knowledge.scanned_layers:
            log.warning(
                "The text is in lower case, and these sources go mostly by capitals. "
                'Pass --guesser auto or a term list, or give the types match = "anywhere".'
            )

    def _model(self, needs_phrases: bool) -> str | None:
        options = self._options
        usual = "pos" if options.spacy_model or self._has_names_for_candidates() else "shape"
        if (options.candidates or usual) == "shape":
            if (self._adviser or needs_phrases) and not options.candidates:
                return self._model_if_any()
            return None
        if not (options.spacy_model or options.candidates or self._language.is_english):
            return self._model_if_any()
        name = options.spacy_model or usual_model(options.language)
        return find_model(name, offline=options.wikidata.offline)

    def _model_if_any(self) -> str | None:
        try:
            offline = self._options.wikidata.offline
            return find_model(usual_model(self._options.language), offline=offline)
        except BondnerError as error:
            if has_usual_model(self._options.language):
                self.summary.missing.add("spaCy's model")
            log.warning(
                "Going by shape and the sources alone, with no tagger: %s",
                str(error).partition(". Run")[0],
            )
            return None

    def _has_names_for_candidates(self) -> bool:
        has_items = any(not layer.source.term_types for layer in self._knowledge.layers)
        return any(
            kind.match == "candidates"
            or (has_items and kind.match is None and (kind.selects_items or kind.demonyms))
            for kind in self.types.types.values()
        )


def _under(types: TypeSet, gold: Sentence, number: int) -> Sentence:
    """Spell a gold sentence's types as the set does, and make it a document of its own."""
    spans = tuple(replace(span, label=types.own_name(span.label)) for span in gold.spans)
    return replace(gold, spans=spans, doc=f"gold {number}")
