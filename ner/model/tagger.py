"""Finding entities with a trained model."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from corpora import Document, Sentence
from corpora.io import StrPath
from corpora.runtime import batched
from corpora.text import segment
from ner.data.tagset import TagSet
from ner.data.windows import WindowCutter
from ner.model import folder
from ner.model.network import Network, log_probabilities

_PASSAGES_AT_ONCE = 512


@dataclass(frozen=True)
class Entity:
    """An entity in a text: `text` is the slice from `start` to `end`."""

    text: str
    label: str
    start: int
    end: int
    score: float


class Tagger:
    """A trained model. Get one from `Tagger.load`."""

    def __init__(
        self,
        network: Network,
        cutter: WindowCutter,
        tags: TagSet,
        pad_id: int,
        language: str = "en",
    ) -> None:
        self.language = language
        self._network = network
        self._cutter = cutter
        self._tags = tags
        self._pad_id = pad_id

    @classmethod
    def load(cls, model: StrPath, device: str = "auto") -> "Tagger":
        """Open a model folder, or the folder of an ONNX export."""
        path = folder.find_model(model)
        manifest = folder.read_manifest(path)
        with folder.opening(path):
            tokenizer = (path / "tokenizer.json").read_text(encoding="utf-8")
            cutter = WindowCutter(tokenizer, manifest.max_length, manifest.passage_words)
            network = _load_network(path, device)
        tags = TagSet(manifest.types, manifest.joins_touching)
        return cls(network, cutter, tags, manifest.pad_id, manifest.language)

    @property
    def types(self) -> tuple[str, ...]:
        return self._tags.types

    def tag(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        """Replace each sentence's spans with the model's. No sentence is too long."""
        for passages in batched(self._cutter.passages(sentences), _PASSAGES_AT_ONCE):
            windows = [window for passage in passages for window in self._cutter.cut(passage)]
            scores = log_probabilities(self._network, windows, self._pad_id)
            rows = chain.from_iterable(scores)
            for sentence in chain.from_iterable(passages):
                own = list(islice(rows, len(sentence.tokens)))
                spans = self._tags.decode(np.array(own)) if own else ()
                yield replace(sentence, spans=spans, undecided=(), suspect=(), exhaustive=None)

    def entities(self, text: str) -> list[Entity]:
        """Find the entities in a text of any length."""
        found = []
        for sentence in self.tag(segment([Document(text)], self.language)):
            for span in sentence.spans:
                start, end = (sentence.offset + edge for edge in sentence.characters(span))
                found.append(Entity(text[start:end], span.label, start, end, span.score or 0.0))
        return found


def _load_network(path: Path, device: str) -> Network:
    # Imported here so that an ONNX model starts without torch.
    if (path / folder.ONNX_FILE).exists():
        from ner.model.onnx_runtime import onnx_network

        return onnx_network(path, device)
    from ner.model.encoder import load_trained, torch_network

    return torch_network(load_trained(path, device))
