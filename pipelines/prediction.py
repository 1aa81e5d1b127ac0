"""A model and a corpus to entities, with their Q-ids where there are sources to ask."""

import multiprocessing
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from corpora import (
    BondnerError,
    Document,
    OutputFormat,
    Passage,
    Paths,
    ReadOptions,
    Record,
    Sentence,
    corpus_files,
    path_list,
)
from corpora.io import StrPath
from corpora.runtime import Engine, Processes, progress
from corpora.text import chunks, segment
from ner import Tagger
from ner.model import ONNX_FILE, find_model, hub_offline, read_manifest
from pipelines.cluster import RayEngine
from pipelines.files import Output, as_output, open_corpus, write_tagged

if TYPE_CHECKING:
    from kbmatch import LabelOptions

Method = Callable[[Tagger, Iterable[Sentence]], Iterable[Sentence]]


def predict(
    model: StrPath,
    corpus: Paths = (),
    output: Output | StrPath | None = None,
    *,
    texts: Sequence[str] = (),
    device: str = "auto",
    language: str | None = None,
    reading: ReadOptions | None = None,
    ray: str | None = None,
    linking: "LabelOptions | None" = None,
    min_score: float = 0.0,
    jobs: int | None = None,
    offline: bool = False,
    force: bool = False,
) -> None:
    """Tag a corpus with a trained model.

    Args:
        model: A model folder, or `hf:` and a name on the Hugging Face Hub.
        corpus: Files or folders of text.
        output: The file to write, or None for standard output.
        texts: Texts to tag instead of a corpus. The default format is then `documents`.
        device: Where the model runs.
        language: The language of the text; by default, the model's.
        reading: How to read the corpus.
        ray: The address of a Ray cluster to run on.
        linking: Sources that give Q-ids, and whose lists and blocks overrule the model. Their
            types are by default the model's own.
        min_score: Leave out entities that score less.
        jobs: The processes to use.
        offline: Fetch nothing.
        force: Replace a file that is not this command's own.
    """
    with hub_offline(offline or bool(linking and linking.wikidata.offline)):
        folder = find_model(model).resolve()
    if not 0 <= min_score <= 1:
        raise BondnerError(f"scores run from 0 to 1, so {min_score} cannot be the least")
    if bool(corpus := path_list(corpus)) == bool(texts):
        raise BondnerError("give either files to tag, or --text")
    files, manifest = corpus_files(corpus), read_manifest(folder)
    language, inputs = language or manifest.language, [*corpus, *files, *folder.iterdir()]
    if linking:
        from pipelines.labelling import knowledge_files
        from pipelines.linking import linking_labeller

        inputs += knowledge_files(linking)
    # CoNLL has no place for Q-ids.
    default: OutputFormat = "documents" if texts else "jsonl" if linking else "conll"
    with ExitStack() as opened:
        staged = opened.enter_context(as_output(output).claimed("predict", inputs, force, default))
        typed = (Record.of(Document(str(text), n)) for n, text in enumerate(path_list(texts)))
        records = typed if texts else open_corpus(files, reading)
        link: Callable[[Iterable[Sentence]], Iterable[Sentence]] = iter
        if linking:
            labeller = linking_labeller(linking, manifest.type_set, language, jobs)
            link = opened.enter_context(labeller).link

        def tagging(passages: Iterable[Passage]) -> Iterable[Sentence]:
            found = predictions(folder, passages, device, language, ray, jobs)
            return link(above(min_score, found))

        write_tagged(staged, records, tagging)


def predictions(
    model: Path,
    passages: Iterable[Passage],
    device: str,
    language: str,
    ray: str | None = None,
    jobs: int | None = None,
    method: Method = Tagger.tag,
) -> Iterator[Sentence]:
    """A full model spreads each batch over the cores. A small one does better with a core each."""
    is_exported = (model / ONNX_FILE).exists()
    engine: Engine = Processes(jobs or (None if is_exported else 1))
    if ray:
        engine = RayEngine(ray, wants_gpus=not is_exported and device != "cpu")
    with progress("Predicting", "sentences") as advance:
        for sentences in engine(_Prediction(model, device, language, method), chunks(passages)):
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
    method: Method

    def __call__(self) -> Callable[[list[Passage]], list[Sentence]]:
        threads = 1 if multiprocessing.parent_process() else None
        tagger = Tagger.load(self.model, self.device, threads=threads)
        return lambda passages: list(self.method(tagger, segment(passages, self.language)))
