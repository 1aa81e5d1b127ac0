"""A label file to a model folder."""

from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

import ner
from corpora import BondnerError, Paths, ReadOptions, Sentence, corpus_files, path_list
from corpora.io import StrPath
from gazetteers.sources import check_language
from kbmatch.relabel import mark_doubts
from ner import TrainingConfig
from ner.model import guard_model_folder
from pipelines.files import labels_in
from pipelines.gold import Gold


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
    gold: Paths | None = None,
) -> Path:
    """Train on label files, and on `gold` ones, which are trusted whole.

    For `robust`, doubtful words of plain BIO labels are marked first.
    """
    config = config or TrainingConfig(encoder="")
    labels, dev, gold = path_list(labels), path_list(dev or []), path_list(gold or [])
    if not labels and not gold:
        raise BondnerError("name a label file, or --gold")
    sentences: Iterable[Sentence] = labels_in(corpus_files(labels), reading)
    dev_sentences, trusted = list(labels_in(dev, reading)), Gold.read(gold, reading)
    guard_model_folder(Path(output), [*labels, *dev, *gold], force=force or resume)
    if language:
        check_language(language)
        sentences = (replace(sentence, language=language) for sentence in sentences)
        trusted = Gold(*([replace(s, language=language) for s in part] for part in trusted))
    if gold:
        sentences = trusted.overruling(sentences)
    if labels and config.checked().method_class.learns_from_doubts:
        sentences = mark_doubts(sentences)
    return ner.train(
        sentences,
        output,
        config,
        dev=dev_sentences,
        device=device,
        resume=resume,
        force=force,
        stage_one_cache=stage_one_cache,
        gold=trusted.kept,
        held_out=trusted.held_out,
    )
