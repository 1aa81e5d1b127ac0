"""A model and a corpus to a label file."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from corpora import Passage, Paths, ReadOptions, Sentence, corpus_files, path_list
from corpora.io import StrPath
from corpora.runtime import Engine, Processes, progress
from corpora.text import chunks, segment
from ner import Tagger
from ner.model import find_model
from pipelines.cluster import RayEngine
from pipelines.files import Output, as_output, passages_in


def predict(
    model: StrPath,
    corpus: Paths,
    output: Output | StrPath | None = None,
    *,
    device: str = "auto",
    language: str | None = None,
    reading: ReadOptions | None = None,
    ray: str | None = None,
) -> None:
    """Tag a corpus with a trained model, on this machine or on the Ray cluster at `ray`."""
    folder, corpus, output = find_model(model).resolve(), path_list(corpus), as_output(output)
    files = corpus_files(corpus)
    output.guard(corpus)
    engine: Engine = RayEngine(ray) if ray else Processes(1)
    tagged = engine(_Prediction(folder, device, language), chunks(passages_in(files, reading)))
    output.write(_with_progress(tagged))


@dataclass(frozen=True)
class _Prediction:
    model: Path
    device: str
    language: str | None

    def __call__(self) -> Callable[[list[Passage]], list[Sentence]]:
        tagger = Tagger.load(self.model, self.device)
        language = self.language or tagger.language
        return lambda passages: list(tagger.tag(segment(passages, language)))


def _with_progress(tagged: Iterable[list[Sentence]]) -> Iterator[Sentence]:
    with progress("Predicting", "sentences") as advance:
        for sentences in tagged:
            yield from sentences
            advance(len(sentences))
