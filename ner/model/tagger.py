"""Finding entities with a trained model."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from corpora import BondnerError, Document, Sentence, Span
from corpora.io import StrPath
from corpora.runtime import batched
from corpora.text import segment
from ner.data.tagset import TagSet
from ner.data.windows import WindowCutter
from ner.model import folder
from ner.model.network import Floats, Network, log_probabilities
from values import ValueMatcher

_PASSAGES_AT_ONCE = 512
_PLAUSIBLE = 0.5


@dataclass(frozen=True)
class Entity:
    """An entity in a text.

    Args:
        text: The slice of the text from `start` to `end`.
        label: Its type.
        start: Its first character.
        end: The character after its last.
        score: From 0 to 1. It ranks well, but overstates the chance of being right.
        qid: Its Wikidata item, or a term list's own id.
    """

    text: str
    label: str
    start: int
    end: int
    score: float
    qid: str | None = None


class Tagger:
    """A trained model. Get one from `Tagger.load`."""

    def __init__(
        self,
        network: Network,
        cutter: WindowCutter,
        tags: TagSet,
        pad_id: int,
        language: str = "en",
        type_set: dict[str, Any] | None = None,
    ) -> None:
        self.type_set = type_set
        self.language = language
        self._values = ValueMatcher(type_set, language)
        self._network = network
        self._cutter = cutter
        self._tags = tags
        self._pad_id = pad_id

    @classmethod
    def load(cls, model: StrPath, device: str = "auto", *, threads: int | None = None) -> "Tagger":
        """Open a trained tagger.

        Args:
            model: A model's folder, a run's, an ONNX export, or `hf:` and a name on the Hub.
            device: Where the models run: auto, cpu, cuda, cuda:N or mps.
            threads: The cores that it may use; by default, all.
        """
        path = folder.find_model(model)
        manifest = folder.read_manifest(path)
        with folder.opening(path):
            tokenizer = (path / "tokenizer.json").read_bytes()
            cutter = WindowCutter(tokenizer, manifest.max_length, manifest.passage_words)
            network = _load_network(path, device, threads)
        tags = TagSet(manifest.types, manifest.joins_touching)
        return cls(network, cutter, tags, manifest.pad_id, manifest.language, manifest.type_set)

    @property
    def types(self) -> tuple[str, ...]:
        return self._tags.types

    def tag(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        """Replace each sentence's spans with what the model and its type set's patterns find.

        Args:
            sentences: Sentences with their tokens.
        """
        for sentence, scores in self._scored(sentences):
            yield self._values.applied(replace(sentence, spans=self._tags.decode(scores)))

    def cover(
        self, sentences: Iterable[Sentence], types: Collection[str], least: float
    ) -> Iterator[Sentence]:
        """Give every span that may be an entity, for redaction. They may overlap.

        Args:
            sentences: Sentences with their tokens.
            types: The types that are wanted.
            least: The chance of being an entity from which a word is taken.
        """
        for sentence, scores in self._scored(sentences):
            spans = [*self._tags.cover(scores, types, least)]
            for match in self._values.matches(sentence, _PLAUSIBLE):
                if wanted := [name for name in match.types if name in types]:
                    spans.append(Span(match.start, match.end, wanted[0], score=1.0))
            yield replace(sentence, spans=tuple(spans))

    def entities(self, text: str, min_score: float = 0.0) -> list[Entity]:
        """Find the entities in a text.

        Args:
            text: A text of any length.
            min_score: Leave out entities that score less.
        """
        return next(self.pipe([text], min_score))

    def pipe(self, texts: Iterable[str], min_score: float = 0.0) -> Iterator[list[Entity]]:
        """Yield each text's entities. Batches make this much faster than `entities` in a loop.

        Args:
            texts: Any number of texts.
            min_score: Leave out entities that score less.
        """
        if isinstance(texts, str):
            raise BondnerError("pipe takes several texts; for one, use entities")
        for batch in batched(texts, _PASSAGES_AT_ONCE):
            for found in entities_of(batch, self.tag, self.language):
                yield [entity for entity in found if entity.score >= min_score]

    def _scored(self, sentences: Iterable[Sentence]) -> Iterator[tuple[Sentence, Floats]]:
        """Give each sentence without its labels, and its words' log probabilities."""
        sentences = map(self._values.retokenised, sentences)
        for passages in batched(self._cutter.passages(sentences), _PASSAGES_AT_ONCE):
            windows = [window for passage in passages for window in self._cutter.cut(passage)]
            scores = log_probabilities(self._network, windows, self._pad_id)
            rows, end = np.concatenate([np.zeros((0, len(self._tags)), np.float32), *scores]), 0
            for sentence in chain.from_iterable(passages):
                start, end = end, end + len(sentence.tokens)
                bare = replace(sentence, undecided=(), suspect=(), exhaustive=None, teacher=None)
                yield bare, rows[start:end]


def entities_of(
    texts: Sequence[str], tag: Callable[[Iterable[Sentence]], Iterable[Sentence]], language: str
) -> list[list[Entity]]:
    found: list[list[Entity]] = [[] for _ in texts]
    for sentence in tag(segment((Document(text, n) for n, text in enumerate(texts)), language)):
        for span in sentence.spans:
            start, end = (sentence.offset + edge for edge in sentence.characters(span))
            entity = Entity(
                sentence.text_of(span), span.label, start, end, span.score or 0.0, span.qid
            )
            found[int(sentence.doc)].append(entity)
    return found


def _load_network(path: Path, device: str, threads: int | None) -> Network:
    # Imported here so that an ONNX model starts without torch.
    if (path / folder.ONNX_FILE).exists():
        from ner.model.onnx_runtime import onnx_network

        return onnx_network(path, device, threads)
    from ner.model.encoder import load_trained, torch_network

    return torch_network(load_trained(path, device, threads))
