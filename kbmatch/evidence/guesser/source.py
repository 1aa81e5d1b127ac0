"""The guesser as a source: it asks once about each of the commonest phrases."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from itertools import accumulate, islice
from statistics import fmean
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from corpora import Sentence
from corpora.runtime import Census, log
from gazetteers.store import name_key
from kbmatch.candidates.phrases import is_name, noun_phrases, word_runs
from kbmatch.evidence.guesser import cloze, meaning
from kbmatch.evidence.guesser.borders import Borders
from kbmatch.evidence.guesser.cues import Cue, rival_cues, type_cues, unwanted_kinds
from kbmatch.evidence.guesser.models import Models
from kbmatch.evidence.recogniser import kind_at
from kbmatch.evidence.source import Evidence, EvidenceSource, Form, Parsed, SourceContext
from kbmatch.maths import Floats, unit

GUESSER = "guesser"
_SHARE_FOR_BORDERS = 0.25
_SENTENCES_FOR_CUES = 20_000
_PLENTY = 1_000
_ENOUGH_PHRASES = 400
_CONTEXT_WORDS = {Form.NAME: (9, 6), Form.TERM: (6, 4)}

_MENTIONS_ASKED = {Form.NAME: (1, 4, 10), Form.TERM: (1,)}

_Key = tuple[bool, str]


class _Span(NamedTuple):
    """The masked model is asked about `whole`: for the end of a noun phrase, that phrase."""

    start: int
    end: int
    form: Form
    whole: tuple[int, int] | None = None
    features: Mapping[str, float | Floats] = {}


class _Reading(NamedTuple):
    features: dict[str, float | Floats]
    vector: Floats


class Guesser(EvidenceSource):
    """It puts `budget` prompts to the masked model, and as many phrases again to the encoder."""

    def __init__(
        self, models: Models, context: SourceContext, budget: int, skip_if_enough_labels: bool
    ) -> None:
        self._models, self._context, self._budget = models, context, budget
        self._skips, self._language = skip_if_enough_labels, context.language
        self._borders = Borders(context.language)
        self._cues: list[Cue] = []
        self._unwanted: dict[str, float] = {}
        self._blanks: dict[_Key, _Reading] = {}
        self._meanings: dict[_Key, _Reading] = {}
        self._evidence = cache(self._evidence_about)

    def study(self, corpus: Iterable[Parsed]) -> None:
        self._evidence.cache_clear()
        if self._skips and self._has_enough_labels(corpus):
            log.info("The sources label enough of every type, so nothing is guessed.")
            self._cues = []
            return
        self._cues = type_cues(self._context, islice(corpus, _SENTENCES_FOR_CUES), self._models)
        if not any(cue.is_guessed for cue in self._cues):
            self._cues = []
            return
        # The question about borders is put in English.
        most = int(_SHARE_FOR_BORDERS * self._budget) if self._language.is_english else 0
        prompts = self._budget - self._borders.study(corpus, self._models, most)
        asked, others = self._commonest(corpus, prompts)
        log.info("Guessing the types of %s phrases.", f"{len(asked) + len(others):,}")
        ordinary = {_key(text, not text.islower()): text for text in self._language.background}
        asked |= {key: (text, [text]) for key, text in ordinary.items() if key not in asked}
        rivals = []
        if not self._context.types.exhaustive:
            rivals = rival_cues(self._cues, self._models)
            self._unwanted = unwanted_kinds(self._cues, self._context.types, self._models)
        states = cloze.states_of(list(asked.values()), self._models, self._language)
        features = cloze.read(states, self._cues + rivals, self._models, self._language)
        states = unit((states - states.mean(axis=0)) / (states.std(axis=0) + 1e-6))
        self._blanks = self._readings(_weights(asked, ordinary), features, states)
        texts = {key: text for key, (text, _) in asked.items()} | others
        vectors = self._models.embed(list(texts.values()))
        features = meaning.likeness(vectors, self._cues + rivals, self._models)
        self._meanings = self._readings(_weights(texts, ordinary), features, vectors)

    def find_in(self, parsed: Parsed) -> Iterator[Evidence]:
        for start, end, form, whole, features in self._spans(parsed) if self._cues else ():
            key = asked = _key_at(parsed.sentence, start, end, form)
            if whole and key not in self._blanks:
                asked = _key_at(parsed.sentence, *whole, form)
            if key in self._meanings and (asked in self._blanks or form is not Form.NAME):
                known = self._evidence(key, asked, form)
                features = {**known.features, **features} if features else known.features
                yield replace(known, start=start, end=end, features=features)
            elif whole == (start, end) and not self._context.types.exhaustive:
                yield Evidence(start, end, GUESSER, {}, "too rare for the guesser's budget")

    def _evidence_about(self, key: _Key, asked: _Key, form: Form) -> Evidence:
        meant, blank, is_named = self._meanings[key], self._blanks.get(asked), form is Form.NAME
        fitting = (cue for cue in self._cues if cue.is_guessed and (is_named or cue.is_lower_case))
        # The scores only propose the types. The features say how well each fits.
        scores = {cue.type: 1.0 for cue in fitting}
        features = meant.features | (blank.features if blank else {})
        if is_named:
            features["the type is in lower case"] = np.array([c.is_lower_case for c in self._cues])
        state = blank.vector if blank else 0 * next(iter(self._blanks.values())).vector
        vector, form = np.concatenate([meant.vector, state]), form if blank else Form.PHRASE
        return Evidence(
            0, 0, GUESSER, scores, "guessed", form=form, features=features, vector=vector
        )

    def _readings(
        self, keys: dict[_Key, float], features: dict[str, Floats], vectors: Floats
    ) -> dict[_Key, _Reading]:
        """Some types are likelier whatever the phrase, so only its lead over the others counts.

        Names and phrases in lower case are compared apart. `keys` has their weights in that.
        Rivals have the columns after the types. They are kinds of names, so against a phrase in
        lower case only a rival's own noun in the blank counts.
        """
        count, columns = len(self._cues), {}
        is_named = np.array([named for named, _ in keys])
        weights = np.array(list(keys.values()))
        for name, values in features.items():
            for group in filter(np.any, (is_named, ~is_named)):
                values[group] -= np.average(values[group], axis=0, weights=weights[group])
            columns[name] = values[:, :count]
            if values.shape[1] > count:
                applies = is_named | (name == cloze.NOUN)
                columns[f"{name}, for a rival"] = values[:, count:].max(axis=1) * applies
        return {
            key: _Reading({name: values[row] for name, values in columns.items()}, vector)
            for row, (key, vector) in enumerate(zip(keys, vectors.astype("f2"), strict=True))
        }

    def _spans(self, parsed: Parsed) -> Iterable[_Span]:
        """A span has the highest form in which it was found."""
        tokens, pos = parsed.sentence.tokens, parsed.analysis.pos
        spans: dict[tuple[int, int], _Span] = {}
        if any(cue.is_lower_case and cue.examples for cue in self._cues):
            spans |= {at: _Span(*at, Form.PHRASE) for at in word_runs(tokens, pos, self._language)}
        if any(cue.is_lower_case for cue in self._cues):
            for group in noun_phrases(tokens, pos, self._language):
                spans |= {at: _Span(*at, Form.TERM, group[0]) for at in group}
            known = (n.extent for n in parsed.names if not is_name(tokens[n.start : n.end]))
            spans |= {at: _Span(*at, Form.TERM, at) for at in known}
        for at, features in self._borders.names(parsed):
            if (kind := kind_at(parsed, *at)) in self._unwanted:
                features[f"no type suits spaCy's kind {kind}"] = self._unwanted[kind]
            spans[at] = _Span(*at, Form.NAME, at, features)
        return spans.values()

    def _commonest(
        self, corpus: Iterable[Parsed], prompts: int
    ) -> tuple[dict[_Key, tuple[str, list[str]]], dict[_Key, str]]:
        """Give the phrases for the masked model with their contexts, and those for the encoder."""
        wholes, parts = Census[_Key, tuple[str, list[str]]](), Census[_Key, tuple[str, Form]]()
        for parsed in corpus:
            words = parsed.sentence.words
            for start, end, form, whole, _ in self._spans(parsed):
                key, text = _key_at(parsed.sentence, start, end, form), words(start, end)
                if whole == (start, end):
                    before, after = _CONTEXT_WORDS[form]
                    _, contexts = wholes.add(key, (text, []))
                    if wholes.counts[key] in _MENTIONS_ASKED[form]:
                        contexts.append(words(start - before, end + after))
                if form is not Form.NAME:
                    parts.add(key, (text, form))
        ranked = sorted(wholes.values, key=lambda key: -math.log(wholes.counts[key]) - key[0])
        spent = accumulate(len(wholes.values[key][1]) for key in ranked)
        asked = {k: wholes.values[k] for k in ranked[: 1 + bisect_left(list(spent), prompts)]}
        # Of the phrases that occur once, noun phrases and short ones are likeliest to be entities.
        rest = sorted(
            (key for key in parts.values if key not in asked),
            key=lambda key: (-parts.counts[key], -parts.values[key][1], key[1].count(" ")),
        )
        return asked, {key: parts.values[key][0] for key in rest[: self._budget]}

    def _has_enough_labels(self, corpus: Iterable[Parsed]) -> bool:
        """Under exhaustive types, a tagger with plenty of labels types unknown names better."""
        if not (types := self._context.types).exhaustive:
            return False
        found = Counter(name.label for parsed in corpus for name in parsed.names)
        counts = [found[name] for name in types.types]
        return fmean(counts) >= _PLENTY and min(counts) >= _PLENTY / 10


def _weights(keys: Collection[_Key], ordinary: Collection[_Key]) -> dict[_Key, float]:
    """A phrase is judged against ordinary ones, and as much against the others of the corpus.

    Against the corpus alone, no food would stand out in recipes. A short text counts for less.
    """
    own, usual = (Counter(is_named for is_named, _ in some) for some in (keys, ordinary))
    total = {group: max(count, _ENOUGH_PHRASES - count) for group, count in own.items()}
    return {key: total[key[0]] / usual[key[0]] if key in ordinary else 1 for key in keys}


def _key_at(sentence: Sentence, start: int, end: int, form: Form) -> _Key:
    return _key(" ".join(sentence.tokens[start:end]), form is Form.NAME)


def _key(text: str, is_named: bool) -> _Key:
    return is_named, text if text.isupper() else name_key(text)  # "WHO" is not "Who".
