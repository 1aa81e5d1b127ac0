"""Noun phrases that labels pass over, though they may be terms."""

from collections.abc import Iterator, Sequence

from corpora import Sentence, Undecided
from kbmatch.guess.phrases import stretch
from kbmatch.guess.termhood import chance_by_wording
from kbmatch.guess.terms import noun_phrases
from kbmatch.mentions import Settled
from kbmatch.text.language import language_of
from kbmatch.text.spacy_model import model_at_hand
from kbmatch.text.tagging import PosTagger

UNLABELLED_PHRASE = "an unlabelled noun phrase"


def unlabelled_phrases(sentences: Sequence[Sentence]) -> Iterator[tuple[Sentence, Undecided]]:
    """Give each with its chance of being a term. They may overlap each other, and shorter spans."""
    language = language_of(next((s.language for s in sentences if s.language), "en"))
    tags = PosTagger(model_at_hand(language.code)).tag([s.tokens for s in sentences])
    for sentence, pos in zip(sentences, tags, strict=True):
        marked = [(span.start, span.end) for span in sentence.spans]
        marked += [(doubt.start, doubt.end) for doubt in sentence.undecided]
        for start, end, _, fit in noun_phrases(Settled(sentence, pos, []), language):
            text = stretch(sentence, start, end)
            is_marked = any(first <= start and end <= stop for first, stop in marked)
            if not is_marked and sum(map(str.isalpha, text)) > 2:
                chance = chance_by_wording(text, fit, language)
                yield sentence, Undecided(start, end, UNLABELLED_PHRASE, score=chance)
