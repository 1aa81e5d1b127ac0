"""A label file to a model folder."""

from collections.abc import Iterable
from pathlib import Path

import ner
from corpora import Paths, ReadOptions, Sentence, corpus_files, path_list
from corpora.io import StrPath
from kbmatch.relabel import mark_doubts
from kbmatch.text import model_at_hand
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
    language: str = "en",
    reading: ReadOptions | None = None,
    stage_one_cache: StrPath | None = None,
) -> Path:
    """Train on label files. For `robust`, doubtful words of plain BIO labels are marked first."""
    config = config or TrainingConfig()
    labels, dev = path_list(labels), path_list(dev or [])
    sentences: Iterable[Sentence] = labels_in(corpus_files(labels), reading)
    held_out = list(labels_in(dev, reading))
    guard_model_folder(Path(output), [*labels, *dev], force=force or resume)
    if config.checked().method_class.learns_from_doubts:
        # Training fetches no spaCy model: a GPU host may have neither spaCy nor a network.
        sentences = mark_doubts(sentences, language, model_at_hand(language))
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
