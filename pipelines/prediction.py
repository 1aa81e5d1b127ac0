"""A model and a corpus to entities, with their Q-ids where there are sources to ask."""

import dataclasses
import multiprocessing
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from corpora import BondnerError, Passage, Paths, ReadOptions, Sentence, corpus_files, path_list
from corpora.io import StrPath
from corpora.runtime import Engine, Processes, progress
from corpora.text import chunks, segment
from ner import Tagger
from ner.model import ONNX_FILE, find_model, read_manifest
from pipelines.cluster import RayEngine
from pipelines.files import Output, as_output, write_tagged

if TYPE_CHECKING:
    from kbmatch import LabelOptions


def predict(
    model: StrPath,
    corpus: Paths,
    output: Output | StrPath | None = None,
    *,
    device: str = "auto",
    language: str | None = None,
    reading: ReadOptions | None = None,
    ray: str | None = None,
    linking: "LabelOptions | None" = None,
    min_score: float = 0.0,
    jobs: int | None = None,
) -> None:
    """Tag a corpus with a trained model, on this machine or on the Ray cluster at `ray`.

    The sources in `linking` give Q-ids, and their lists and blocks overrule the model.
    """
    folder, corpus, output = find_model(model).resolve(), path_list(corpus), as_output(output)
    if not 0 <= min_score <= 1:
        raise BondnerError(f"scores run from 0 to 1, so {min_score} cannot be the least")
    files, manifest = corpus_files(corpus), read_manifest(folder)
    language = language or manifest.language
    with ExitStack() as opened:
        link: Callable[[Iterable[Sentence]], Iterable[Sentence]] = iter
        if linking:
            from kbmatch import Labeller
            from pipelines.labelling import knowledge_files

            corpus += knowledge_files(linking)
            linking = dataclasses.replace(linking, language=language, jobs=jobs)
            link = opened.enter_context(Labeller(linking)).link
        output.guard(corpus)

        def tagging(passages: Iterable[Passage]) -> Iterable[Sentence]:
            found = predictions(folder, passages, device, language, ray, jobs)
            return link(above(min_score, found))

        write_tagged(output, files, reading, tagging)


def predictions(
    model: Path,
    passages: Iterable[Passage],
    device: str,
    language: str,
    ray: str | None = None,
    jobs: int | None = None,
) -> Iterator[Sentence]:
    """A full model spreads each batch over the cores. A small one does better with a core each."""
    is_exported = (model / ONNX_FILE).exists()
    engine: Engine = Processes(jobs or (None if is_exported else 1))
    if ray:
        engine = RayEngine(ray, wants_gpus=not is_exported and device != "cpu")
    with progress("Predicting", "sentences") as advance:
        for sentences in engine(_Prediction(model, device, language), chunks(passages)):
            yield from sentences
            advance(len(sentences))


def above(least: float, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    for sentence in sentences:
        yield replace(sentence, spans=tuple(s for s in sentence.spans if (s.score or 0) >= least))


@dataclass(frozen=True)
class _Prediction:
    model: Path
    device: str
    language: str

    def __call__(self) -> Callable[[list[Passage]], list[Sentence]]:
        threads = 1 if multiprocessing.parent_process() else None
        tagger = Tagger.load(self.model, self.device, threads=threads)
        return lambda passages: list(tagger.tag(segment(passages, self.language)))
