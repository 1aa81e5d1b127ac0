"""A label file to a model folder."""

from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

import ner
from corpora import Paths, ReadOptions, Sentence, corpus_files, path_list
from corpora.io import StrPath
from gazetteers.sources import check_language
from kbmatch.relabel import mark_doubts
from ner import TrainingConfig
from ner.model import guard_model_folder
from pipelines.files import labels_in


def train(
    labels: Paths,
    output: StrPath,
    config: TrainingConfig | None = None,
    *,
    dev: Paths | None = None,
    device: str = "auto",
    resume: bool = False,
    force: bool = False,
    language: str | None = None,
    reading: ReadOptions | None = None,
    stage_one_cache: StrPath | None = None,
) -> Path:
    """Train on label files. For `robust`, doubtful words of plain BIO labels are marked first."""
    config = config or TrainingConfig()
    labels, dev = path_list(labels), path_list(dev or [])
    sentences: Iterable[Sentence] = labels_in(corpus_files(labels), reading)
    held_out = list(labels_in(dev, reading))
    guard_model_folder(Path(output), [*labels, *dev], force=force or resume)
    if language:
        check_language(language)
        sentences = (replace(sentence, language=language) for sentence in sentences)
    if config.checked().method_class.learns_from_doubts:
        sentences = mark_doubts(sentences)
    return ner.train(
        sentences,
        output,
        config,
        dev=held_out,
        device=device,
        resume=resume,
        force=force,
        stage_one_cache=stage_one_cache,
    )
