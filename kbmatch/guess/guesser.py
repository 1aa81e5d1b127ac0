"""The guesser over a masked language model and a sentence encoder."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain, islice
from statistics import fmean

from corpora.runtime import log
from kbmatch.guess import beliefs
from kbmatch.guess.calibration import calibrated
from kbmatch.guess.cues import Cue, rival_cues, type_cues
from kbmatch.guess.joins import Joiner
from kbmatch.guess.models import Models
from kbmatch.guess.phrases import Candidate
from kbmatch.guess.survey import Survey
from kbmatch.guess.terms import noun_phrases, word_runs
from kbmatch.guess.verdicts import Verdicts, without_overlaps
from kbmatch.mentions import Mention, Settled
from kbmatch.revise.advice import Brief
from kbmatch.text.spacy_model import model_at_hand
from kbmatch.text.tagging import NameSpotter

_SHARE_FOR_BORDERS = 0.25
# Embedding a few words costs a fraction of a prompt.
_WORD_RUNS_A_QUESTION = 2
_SENTENCES_FOR_CUES = 20_000
_UNCASED_SHARE = 0.8
_PLENTY = 1_000


class Guesser:
    """Asks once about each of the commonest phrases, and `budget` times in all."""

    def __init__(self, models: Models, brief: Brief, budget: int, may_rest: bool = False) -> None:
        self._may_rest, self._rests = may_rest, False
        self._models, self._brief, self._budget = models, brief, budget
        self._language = brief.language
        people = (name for name, kind in brief.types.types.items() if kind.person)
        self._joiner = Joiner(self._language, people)
        self._cues: list[Cue] = []
        self._verdicts = Verdicts({}, [], brief.types)

    def study(self, batches: Iterable[list[Settled]]) -> None:
        self._rests = self._may_rest and self._labels_suffice(chain.from_iterable(batches))
        if self._rests:
            log.info("The sources label enough of every type, so nothing is guessed.")
            return
        models, language, types = self._models, self._language, self._brief.types
        self._cues = cues = self._cues_for(
            islice(chain.from_iterable(batches), _SENTENCES_FOR_CUES)
        )
        spotter = NameSpotter(model_at_hand(language.code))
        # The question about borders is put in English, and weighed for it.
        most = int(_SHARE_FOR_BORDERS * self._budget) if language.is_english else 0
        links = self._joiner.study(chain.from_iterable(batches), models, spotter, most)
        survey = Survey(chain.from_iterable(batches), self._candidates, types, language)
        phrases = survey.phrases(self._budget - links)
        log.info("Guessing the types of %s phrases.", f"{len(phrases):,}")
        found = beliefs.about_phrases(phrases, cues, models, language)
        for short, (fit, full) in survey.definitions.items():
            if full in phrases:
                found[short] = beliefs.about_abbreviation(phrases[full], found[full], fit, cues)
        runs = survey.word_runs(_WORD_RUNS_A_QUESTION * self._budget)
        found |= beliefs.about_word_runs(runs, cues, models, language)
        gold = islice(chain.from_iterable(batches), len(self._brief.gold))
        found = calibrated(found, gold, self._candidates, cues)
        self._verdicts = Verdicts(found, cues, types)

    def propose(self, batch: list[Settled]) -> list[list[Mention]]:
        if self._rests:
            return [[] for _ in batch]
        options = (self._verdicts.of(settled, self._candidates(settled)) for settled in batch)
        return [without_overlaps(own, s.mentions) for own, s in zip(options, batch, strict=True)]

    def _labels_suffice(self, corpus: Iterable[Settled]) -> bool:
        """Under exhaustive types, a tagger with plenty of labels types unknown names better."""
        types = self._brief.types
        if not types.exhaustive:
            return False
        counts = Counter(mention.label for settled in corpus for mention in settled.mentions)
        own = [counts[name] for name in types.types]
        return fmean(own) >= _PLENTY and min(own) >= _PLENTY / 10

    def _cues_for(self, sample: Iterable[Settled]) -> list[Cue]:
        known, casing = defaultdict[str, Counter[str]](Counter), Counter[bool]()
        for sentence, _, mentions in sample:
            casing[sentence.text.islower()] += 1
            for mention in mentions:
                if mention.label:
                    known[mention.label][sentence.text_of(mention)] += 1
        is_uncased = casing[True] > _UNCASED_SHARE * casing.total()
        cues = type_cues(self._brief, known, self._models, is_uncased)
        return cues if self._brief.types.exhaustive else cues + rival_cues(cues, self._models)

    def _candidates(self, settled: Settled) -> list[Candidate]:
        found = list(self._joiner.names(settled))
        if any(cue.is_lower_case for cue in self._cues):
            found += noun_phrases(settled, self._language)
        if any(cue.is_lower_case and cue.examples for cue in self._cues):
            found += word_runs(settled, self._language)
        return found
