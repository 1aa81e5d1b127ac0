"""Parts of speech from spaCy, which is imported only when they are needed."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import Any

from corpora import BondnerError
from corpora.text import plain

PROPER, ADJECTIVE, NOUN, PARTICIPLE, OTHER, UNTAGGED = "N", "J", "n", "p", "-", "?"
NOT_NOMINAL = PARTICIPLE + OTHER

_BY_FINE_TAG = {"NNP": PROPER, "NNPS": PROPER, "JJ": ADJECTIVE, "NN": NOUN, "NNS": NOUN}
_BY_FINE_TAG |= {"VBG": PARTICIPLE, "VBN": PARTICIPLE}
_BY_COARSE_TAG = {"PROPN": PROPER, "ADJ": ADJECTIVE, "NOUN": NOUN}
_UNUSED = ("parser", "lemmatizer", "senter")


class PosTagger:
    """Gives a letter for each token's part of speech. With no model, every token is UNTAGGED."""

    def __init__(self, model: str | None) -> None:
        self._nlp: Any = _load_tagger(model) if model else None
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


class NameSpotter:
    """Gives the borders of the names that spaCy's own recogniser finds, if there is a model."""

    def __init__(self, model: str | None) -> None:
        self._model = model

    def spot(self, sentences: Sequence[Sequence[str]]) -> list[list[tuple[int, int]]]:
        if not self._model or not sentences:
            return [[] for _ in sentences]
        from spacy.tokens import Doc

        nlp = _load(self._model, "tagger", "morphologizer", "attribute_ruler")
        distinct = list(dict.fromkeys(map(tuple, sentences)))
        docs = nlp.pipe(Doc(nlp.vocab, words=list(map(_readable, own))) for own in distinct)
        names = ([(name.start, name.end) for name in doc.ents] for doc in docs)
        found = dict(zip(distinct, names, strict=True))
        return [found[tuple(tokens)] for tokens in sentences]


def _load(model: str, *unused: str) -> Any:
    import spacy
    from thinc.api import use_ops

    try:
        # NumPy multiplies matrices over twice as fast as the BLIS that spaCy brings.
        with use_ops("numpy", use_blis=False):
            return spacy.load(model, exclude=[*_UNUSED, *unused])
    except (OSError, ValueError, ImportError, AttributeError) as error:
        raise BondnerError(f"cannot load the spaCy model {model}: {error}") from None


def _load_tagger(model: str) -> Any:
    nlp = _load(model, "ner")
    if not {"tagger", "morphologizer"} & set(nlp.pipe_names):
        raise BondnerError(f"the spaCy model {model} has no tagger; pass --candidates shape")
    if nlp.lang == "en" and "attribute_ruler" in nlp.pipe_names:
        nlp.disable_pipe("attribute_ruler")  # A third of the time; the fine tags say enough.
    return nlp


def _readable(token: str) -> str:
    token = token[:100]
    return (token if token.isascii() else unicodedata.normalize("NFC", plain(token))) or "_"
