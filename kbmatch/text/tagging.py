"""What a spaCy pipeline makes of some tokens. spaCy is imported only when that is needed."""

import threading
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Any

from msgspec import Struct

from corpora import BondnerError
from corpora.runtime import log, missing_extra
from corpora.text import is_unspaced, plain

PROPER, ADJECTIVE, NOUN, PARTICIPLE, OTHER, UNTAGGED = "N", "J", "n", "p", "-", "?"
VERB, ADVERB, PREPOSITION, NUMBER = "v", "r", "i", "d"
IN_NOUN_PHRASE = PROPER + ADJECTIVE + NOUN + PARTICIPLE + UNTAGGED
NOT_NOMINAL = PARTICIPLE + VERB + ADVERB + PREPOSITION + NUMBER + OTHER

# English goes by its fine tags, and other languages by the universal ones.
_TAGS = {
    PROPER: "NNP NNPS PROPN",
    ADJECTIVE: "JJ ADJ",
    NOUN: "NN NNS NOUN",
    PARTICIPLE: "VBG VBN",
    VERB: "VB VBP VBZ VBD VERB",
    ADVERB: "RB RBR RBS JJR JJS ADV",
    PREPOSITION: "IN ADP",
    NUMBER: "CD NUM",
}
_LETTERS = {tag: letter for letter, tags in _TAGS.items() for tag in tags.split()}
_UNUSED = ("parser", "senter")
# What the recognisers find besides names. A gazetteer may have a band called "Thursday".
_NO_NAMES = [
    "CARDINAL",
    "DATE",
    "MONEY",
    "ORDINAL",
    "PERCENT",
    "QUANTITY",
    "TIME",
    "date",
    "time",
    "MSR",
    "TME",
    "DRV",
    "DERIV_PER",
    "DATETIME",
    "NUMERIC_VALUE",
    "PERIOD",
    "DT",
    "TI",
    "QT",
    "PHONE",
    "TITLE_AFFIX",
]


class Analysis(Struct, frozen=True, gc=False):
    """A letter for each token's part of speech, and what else the pipeline gives.

    `lemmas` are of the names that are inflected. `names` are its recogniser's, with their kinds.
    """

    pos: str
    lemmas: tuple[tuple[int, str], ...] = ()
    names: tuple[tuple[int, int, str], ...] = ()


class PosTagger:
    """With no model, every token is UNTAGGED."""

    def __init__(self, model: str | None, with_names: bool = False) -> None:
        self._nlp: Any = _load_tagger(model, with_names, _state_of(model)) if model else None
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
        named = (found for found in doc.ents if found.label_ not in _NO_NAMES)
        names = tuple((*_extent(tokens, doc, name), name.label_) for name in named)
        if self._nlp.lang == "en":
            return Analysis(pos, (), names)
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
        return _LETTERS.get(self._nlp.vocab.strings[coarse or fine], OTHER)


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


def load_pipeline(model: str, *unused: str) -> Any:
    import spacy
    from thinc.api import use_ops

    try:
        # NumPy multiplies matrices over twice as fast as the BLIS that spaCy brings.
        with use_ops("numpy", use_blis=False):
            return spacy.load(model, exclude=[*_UNUSED, *unused])
    except (OSError, ValueError, ImportError, AttributeError) as error:
        if "pkuseg" in str(error):
            raise missing_extra("Chinese", "chinese") from None
        if isinstance(error, ImportError) and "lemmatizer" not in unused:
            log.warning("Going on without the lemmas of %s: %s", model, error)
            return load_pipeline(model, "lemmatizer", *unused)
        raise BondnerError(f"cannot load the spaCy model {model}: {error}") from None


def _state_of(model: str) -> tuple[int, float]:
    """A loaded pipeline serves one thread, until its folder is written again."""
    config = Path(model, "config.cfg")
    return threading.get_ident(), config.stat().st_mtime if config.is_file() else 0


@lru_cache(maxsize=8)
def _load_tagger(model: str, with_names: bool, _state: object) -> Any:
    """English has few inflected names, and its recogniser would halve the speed."""
    unused = ["lemmatizer"] if with_names else ["lemmatizer", "ner"]
    nlp = load_pipeline(model, *unused if "en_core_" in model else ())
    if not {"tagger", "morphologizer"} & set(nlp.pipe_names):
        raise BondnerError(f"the spaCy model {model} has no tagger; pass --candidates shape")
    if nlp.lang == "en":
        # The ruler takes a third of the time; the fine tags say enough.
        nlp.select_pipes(disable={"attribute_ruler", *unused} & set(nlp.pipe_names))
    return nlp


def _readable(token: str) -> str:
    token = token[:100]
    return (token if token.isascii() else unicodedata.normalize("NFC", plain(token))) or "_"
