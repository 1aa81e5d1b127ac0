"""A tagger as a spaCy component: `nlp.add_pipe("bondner", config={"model": DIR})`."""

import shutil
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from spacy.scorer import get_ner_prf
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import filter_spans

import ner
from corpora.runtime import batched
from ner.model import CHECKPOINT_FILE, find_model

if TYPE_CHECKING:
    from ner import Tagger


class Component:
    """The model is opened on first use, since a saved pipeline brings its own copy."""

    def __init__(self, model: str, device: str) -> None:
        self._model, self._device = model, device

    @cached_property
    def _tagger(self) -> "Tagger":
        return ner.Tagger.load(self._model, self._device)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        for batch in batched(docs, batch_size):
            for doc, found in zip(batch, self._tagger.pipe(doc.text for doc in batch), strict=True):
                spans = (
                    doc.char_span(e.start, e.end, e.label, alignment_mode="expand") for e in found
                )
                # As with spaCy's own recogniser, the entities of earlier components stand.
                free = [span for span in spans if span and not any(t.ent_type for t in span)]
                doc.set_ents([*doc.ents, *filter_spans(free)])
                yield doc

    def score(self, examples: Iterable[Example], **_: object) -> dict[str, Any]:
        return get_ner_prf(examples)

    def to_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> None:
        source, target = find_model(self._model), Path(path)
        if source.resolve() != target.resolve():
            shutil.rmtree(target, ignore_errors=True)
            shutil.copytree(source, target, ignore=shutil.ignore_patterns(CHECKPOINT_FILE, ".*"))

    def from_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> Self:
        self._model = str(Path(path).resolve())
        vars(self).pop("_tagger", None)
        return self
