"""Tokens and parts of speech from spaCy, which is imported only when one of them is needed."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import Any

from corpora import BondnerError, Document, Passage, Sentence
from corpora.text import Bounds, pieces, plain, sentences_at

PROPER, ADJECTIVE, NOUN, OTHER, UNTAGGED = "N", "J", "n", "-", "?"

_BY_FINE_TAG = {"NNP": PROPER, "NNPS": PROPER, "JJ": ADJECTIVE, "NN": NOUN, "NNS": NOUN}
_BY_COARSE_TAG = {"PROPN": PROPER, "ADJ": ADJECTIVE, "NOUN": NOUN}
_UNUSED = ("parser", "ner", "lemmatizer", "senter")
# spaCy's tokenizer is quadratic in a run of marks, and leaves control codes stuck to words.
_CONTROL = r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f]+"
_BYPASSED = re.compile(rf"(?<!\S)\S{{100,}}|{_CONTROL}")
_PARTS = re.compile(rf"{_CONTROL}|\w+|[^\w\s]+")
_INVISIBLE_AT_EDGE = re.compile(r"(?<![\w\u200b\ufeff])[\u200b\ufeff]+|[\u200b\ufeff]+(?!\w)")
_SAME_LENGTH = str.maketrans({"‘": "'", "’": "'", "“": '"', "”": '"'})


class Segmenter:
    """Cuts raw text into sentences of spaCy's tokens."""

    def __init__(self, language: str) -> None:
        self._language = language

    @cached_property
    def _nlp(self) -> Any:
        import spacy

        nlp: Any
        try:
            nlp = spacy.blank(self._language.partition("-")[0])
        except ImportError:
            nlp = spacy.blank("xx")
        # Working out each new word's other attributes takes half of the tokenizer's time.
        nlp.vocab.lex_attr_getters = {spacy.attrs.IS_SPACE: str.isspace}
        return nlp

    def sentences(self, passages: Iterable[Passage]) -> Iterator[Sentence]:
        for passage in passages:
            if isinstance(passage, Sentence):
                yield passage
            else:
                for piece in pieces(passage):
                    self._forget_if_full()
                    yield from sentences_at(piece, self._bounds(piece))

    def _forget_if_full(self) -> None:
        """spaCy remembers every word. A memory zone would stop that, but also its cache."""
        if len(self._nlp.vocab) > 60_000:
            del self._nlp

    def _bounds(self, document: Document) -> list[Bounds]:
        text, bounds = document.text, []
        if not text.isascii():
            text = _INVISIBLE_AT_EDGE.sub(lambda m: " " * len(m[0]), text).translate(_SAME_LENGTH)
            # Combining accents would hide a word's last letter from the suffix rules.
            text = re.sub("[\u0300-\u036f]", "x", text)
        for word in _BYPASSED.finditer(text):
            bounds += [part.span() for part in _PARTS.finditer(text, *word.span())]
        rest = _BYPASSED.sub(lambda word: " " * len(word[0]), text) if bounds else text
        rows = self._nlp.tokenizer(rest).to_array(["IDX", "LENGTH", "IS_SPACE"]).tolist()
        return sorted(bounds + [(start, start + size) for start, size, blank in rows if not blank])


class PosTagger:
    """Gives a letter for each token's part of speech. With no model, every token is UNTAGGED."""

    def __init__(self, model: str | None) -> None:
        self._nlp: Any = _load(model) if model else None
        self._letter = cache(self._find_letter)

    def tag(self, sentences: Sequence[Sequence[str]]) -> list[str]:
        if self._nlp is None:
            return [UNTAGGED * len(tokens) for tokens in sentences]
        from spacy.tokens import Doc
        from threadpoolctl import threadpool_limits

        nlp = self._nlp
        # The cores are shared out by --jobs.
        with nlp.memory_zone(), threadpool_limits(1, user_api="blas"):
            docs = (Doc(nlp.vocab, words=list(map(_readable, tokens))) for tokens in sentences)
            tagged = (
                doc.to_array(["POS", "TAG"]).tolist() for doc in nlp.pipe(docs, batch_size=128)
            )
            return ["".join(self._letter(*tags) for tags in rows) for rows in tagged]

    def _find_letter(self, coarse: int, fine: int) -> str:
        name = self._nlp.vocab.strings[coarse or fine]
        return (_BY_COARSE_TAG if coarse else _BY_FINE_TAG).get(name, OTHER)


def _load(model: str) -> Any:
    import spacy
    from thinc.api import use_ops

    try:
        # NumPy multiplies matrices over twice as fast as the BLIS that spaCy brings.
        with use_ops("numpy", use_blis=False):
            nlp = spacy.load(model, exclude=_UNUSED)
    except (OSError, ValueError, ImportError, AttributeError) as error:
        raise BondnerError(f"cannot load the spaCy model {model}: {error}") from None
    if not {"tagger", "morphologizer"} & set(nlp.pipe_names):
        raise BondnerError(f"the spaCy model {model} has no tagger; pass --candidates shape")
    if nlp.lang == "en" and "attribute_ruler" in nlp.pipe_names:
        nlp.disable_pipe("attribute_ruler")  # A third of the time; the fine tags say enough.
    return nlp


def _readable(token: str) -> str:
    token = token[:100]
    return (token if token.isascii() else unicodedata.normalize("NFC", plain(token))) or "_"
