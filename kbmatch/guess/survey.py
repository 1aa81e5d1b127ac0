"""One pass over the corpus, which gathers the phrases that are worth a question."""

import math
from collections.abc import Callable, Iterable
from itertools import islice

from corpora.runtime import Census
from gazetteers import TypeSet
from kbmatch.guess.lists import neighbours
from kbmatch.guess.phrases import Candidate, Form, Phrase, PhraseKey, phrase_key, stretch
from kbmatch.guess.terms import abbreviation_after
from kbmatch.guess.votes import BY_THE_USER, LISTED, votes_of
from kbmatch.mentions import Settled
from kbmatch.text.language import Language

_WORDS_BEFORE, _WORDS_AFTER = 9, 6
_MOST_NEIGHBOURS = 20


class Survey:
    def __init__(
        self,
        corpus: Iterable[Settled],
        candidates: Callable[[Settled], list[Candidate]],
        types: TypeSet,
        language: Language,
    ) -> None:
        self._types, self._language = types, language
        self._census = Census[PhraseKey, Phrase]()
        self._runs = Census[PhraseKey, str]()
        self.definitions: dict[PhraseKey, tuple[float, PhraseKey]] = {}
        """For each abbreviation, the fit and the key of what it most likely stands for."""
        for settled in corpus:
            self._add(settled, candidates(settled))

    def phrases(self, most: int) -> dict[PhraseKey, Phrase]:
        """Give the commonest names and terms, and then the examples and the background."""

        def worth(entry: tuple[PhraseKey, Phrase]) -> float:
            phrase = entry[1]
            is_weighty = phrase.form is Form.NAME or phrase.is_known
            return math.log(phrase.mentions) + (1 if is_weighty else phrase.fit / 2)

        chosen = dict(islice(sorted(self._census.values.items(), key=worth, reverse=True), most))
        for name, kind in self._types.types.items():
            for example in filter(str.strip, kind.examples):
                phrase = _among(chosen, example)
                phrase.votes[name], phrase.is_listed = LISTED, True
        # A phrase is judged against the others, and a short text has too few.
        for text in self._language.background:
            _among(chosen, text)
        return chosen

    def word_runs(self, most: int) -> dict[PhraseKey, str]:
        return self._runs.commonest(most)

    def _add(self, settled: Settled, candidates: list[Candidate]) -> None:
        sentence, phrases = settled.sentence, {}
        decided = {(mention.start, mention.end): mention for mention in settled.mentions}
        for candidate in candidates:
            start, end, form, fit = candidate
            key, text = candidate.key(sentence), stretch(sentence, start, end)
            if form is Form.WORDS:
                self._runs.add(key, text)
                continue
            context = stretch(sentence, start - _WORDS_BEFORE, end + _WORDS_AFTER)
            phrase = phrases[candidate] = self._census.add(key, Phrase(text, form, context))
            mention = decided.get((start, end))
            phrase.add_mention(fit, votes_of(mention, self._types))
            phrase.is_listed |= bool(mention and mention.label and mention.step in BY_THE_USER)
            if short := abbreviation_after(sentence.tokens, start, end):
                own = phrase_key(short, Form.NAME)
                if own not in self.definitions or fit > self.definitions[own][0]:
                    self.definitions[own] = fit, key
        for pair in neighbours(sentence.tokens, candidates, self._language):
            for one, other in (pair, pair[::-1]):
                if len(phrases[one].neighbours) < _MOST_NEIGHBOURS:
                    phrases[one].neighbours.add(other.key(sentence))


def _among(phrases: dict[PhraseKey, Phrase], text: str) -> Phrase:
    form = Form.TERM if text.islower() else Form.NAME
    return phrases.setdefault(phrase_key(text, form), Phrase(text, form, text, fit=0.0))
