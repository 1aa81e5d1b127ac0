"""What a spaCy pipeline makes of some tokens. spaCy is imported only when that is needed."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from typing import Any

from msgspec import Struct

from corpora import BondnerError
from corpora.text import is_unspaced, plain

PROPER, ADJECTIVE, NOUN, PARTICIPLE, OTHER, UNTAGGED = "N", "J", "n", "p", "-", "?"
NOT_NOMINAL = PARTICIPLE + OTHER

_BY_FINE_TAG = {"NNP": PROPER, "NNPS": PROPER, "JJ": ADJECTIVE, "NN": NOUN, "NNS": NOUN}
_BY_FINE_TAG |= {"VBG": PARTICIPLE, "VBN": PARTICIPLE}
_BY_COARSE_TAG = {"PROPN": PROPER, "ADJ": ADJECTIVE, "NOUN": NOUN}
_UNUSED = ("parser", "senter")


class Analysis(Struct, frozen=True, gc=False):
    """A letter for each token's part of speech; and, but in English, what else the pipeline gives.

    `lemmas` are of the names that are inflected. `names` are its recogniser's, with their kinds.
    """

    pos: str
    lemmas: tuple[tuple[int, str], ...] = ()
    names: tuple[tuple[int, int, str], ...] = ()


class PosTagger:
    """With no model, every token is UNTAGGED."""

    def __init__(self, model: str | None) -> None:
        self._nlp: Any = _load_tagger(model) if model else None
        self._letter = cache(self._find_letter)

    def tag(self, sentences: Sequence[Sequence[str]]) -> list[str]:
        return [analysis.pos for analysis in self.analyse(sentences)]

    def analyse(self, sentences: Sequence[Sequence[str]]) -> list[Analysis]:
        if self._nlp is None:
            return [Analysis(UNTAGGED * len(tokens)) for tokens in sentences]
        from threadpoolctl import threadpool_limits

        nlp = self._nlp
        # The cores are shared out by --jobs.
        with nlp.memory_zone(), threadpool_limits(1, user_api="blas"):
            docs = nlp.pipe((_doc(nlp, tokens) for tokens in sentences), batch_size=128)
            return list(map(self._analysis, sentences, docs))

    def _analysis(self, tokens: Sequence[str], doc: Any) -> Analysis:
        pos = "".join(self._letter(*tags) for tags in doc.to_array(["POS", "TAG"]).tolist())
        if self._nlp.lang == "en":
            return Analysis(pos)
        names = tuple((*_extent(tokens, doc, own), own.label_) for own in doc.ents)
        if not _has_our_tokens(doc, tokens):
            starts, places = _starts(tokens), [word.idx for word in doc]
            return Analysis("".join(pos[bisect_right(places, at) - 1] for at in starts), (), names)
        lemmas = (
            (word.i, word.lemma_[:1].upper() + word.lemma_[1:])
            for word in doc
            if word.is_title and word.lemma_.lower() not in ("", "--", word.lower_)
        )
        return Analysis(pos, tuple(lemmas), names)

    def _find_letter(self, coarse: int, fine: int) -> str:
        name = self._nlp.vocab.strings[coarse or fine]
        return (_BY_COARSE_TAG if coarse else _BY_FINE_TAG).get(name, OTHER)


class NameSpotter:
    """Gives the borders of the names that spaCy's own recogniser finds, if there is a model."""

    def __init__(self, model: str | None) -> None:
        self._model = model

    def spot(self, sentences: Sequence[Sequence[str]]) -> list[list[tuple[int, int]]]:
        if not self._model or not sentences:
            return [[] for _ in sentences]
        nlp = _load(self._model, "tagger", "morphologizer", "attribute_ruler", "lemmatizer")
        distinct = list(dict.fromkeys(map(tuple, sentences)))
        docs = zip(distinct, nlp.pipe(_doc(nlp, own) for own in distinct), strict=True)
        found = {own: [_extent(own, doc, name) for name in doc.ents] for own, doc in docs}
        return [found[tuple(tokens)] for tokens in sentences]


def _doc(nlp: Any, tokens: Sequence[str]) -> Any:
    """Where a script has no spaces, a pipeline knows only the words that it cuts itself."""
    from spacy.tokens import Doc

    words = list(map(_readable, tokens))
    cuts_its_own = nlp.lang != "en" and any(map(is_unspaced, words))
    return nlp.make_doc("".join(words)) if cuts_its_own else Doc(nlp.vocab, words=words)


def _has_our_tokens(doc: Any, tokens: Sequence[str]) -> bool:
    return [word.text for word in doc] == list(map(_readable, tokens))


def _starts(tokens: Sequence[str]) -> list[int]:
    return list(accumulate((len(_readable(token)) for token in tokens[:-1]), initial=0))


def _extent(tokens: Sequence[str], doc: Any, name: Any) -> tuple[int, int]:
    if _has_our_tokens(doc, tokens):
        return name.start, name.end
    starts = _starts(tokens)
    return bisect_right(starts, name.start_char) - 1, bisect_left(starts, name.end_char)


def _load(model: str, *unused: str) -> Any:
    import spacy
    from thinc.api import use_ops

    try:
        # NumPy multiplies matrices over twice as fast as the BLIS that spaCy brings.
        with use_ops("numpy", use_blis=False):
            return spacy.load(model, exclude=[*_UNUSED, *unused])
    except (OSError, ValueError, ImportError, AttributeError) as error:
        if isinstance(error, ImportError) and "lemmatizer" not in unused:
            return _load(model, "lemmatizer", *unused)  # Some need a package of their own.
        raise BondnerError(f"cannot load the spaCy model {model}: {error}") from None


def _load_tagger(model: str) -> Any:
    """English has rules of ours that do better than the recogniser, and few inflected names."""
    is_english = "en_core_" in model
    nlp = _load(model, *["ner", "lemmatizer"] * is_english)
    if not {"tagger", "morphologizer"} & set(nlp.pipe_names):
        raise BondnerError(f"the spaCy model {model} has no tagger; pass --candidates shape")
    if nlp.lang == "en":
        # The ruler takes a third of the time; the fine tags say enough.
        nlp.select_pipes(disable={"attribute_ruler", "ner", "lemmatizer"} & set(nlp.pipe_names))
    return nlp


def _readable(token: str) -> str:
    token = token[:100]
    return (token if token.isascii() else unicodedata.normalize("NFC", plain(token))) or "_"
