"""Noun phrases that labels pass over, though they may be terms."""

from collections.abc import Iterator, Sequence

from corpora import Sentence, Undecided
from kbmatch.candidates.phrases import noun_phrases
from kbmatch.text.frequency import zipf
from kbmatch.text.language import language_of
from kbmatch.text.spacy_model import model_at_hand
from kbmatch.text.tagging import PosTagger

UNLABELLED_PHRASE = "an unlabelled noun phrase"
_COMMONEST_ZIPF = 7


def unlabelled_phrases(sentences: Sequence[Sentence]) -> Iterator[tuple[Sentence, Undecided]]:
    """Whole phrases of rare words score highest. They may overlap each other, and shorter spans."""
    language = language_of(next((s.language for s in sentences if s.language), "en"))
    tags = PosTagger(model_at_hand(language.code)).tag([s.tokens for s in sentences])
    for sentence, pos in zip(sentences, tags, strict=True):
        marked = [(span.start, span.end) for span in sentence.spans]
        marked += [(span.start, span.end) for span in sentence.undecided]
        for group in noun_phrases(sentence.tokens, pos, language):
            for rank, (start, end) in enumerate(group, 1):
                is_marked = any(first <= start and end <= stop for first, stop in marked)
                if not is_marked and sum(map(str.isalpha, sentence.words(start, end))) > 2:
                    rarest = min(zipf(w.lower(), language.code) for w in sentence.tokens[start:end])
                    score = (1 - rarest / _COMMONEST_ZIPF) ** 2 / rank
                    yield sentence, Undecided(start, end, UNLABELLED_PHRASE, score=score)
