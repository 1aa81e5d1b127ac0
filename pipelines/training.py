"""A label file to a model folder."""

from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path

from msgspec.structs import replace

import ner
from corpora import BondnerError, Paths, ReadOptions, Sentence, corpus_files
from corpora.io import StrPath
from gazetteers.sources import check_language
from kbmatch.imported import mark_undecided
from ner import TrainingConfig
from ner.model import check_model_folder, is_finished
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
    offline: bool = False,
) -> Path:
    """Train a tagger on label files, and give its folder.

    Args:
        labels: Label files of any format. For `robust`, doubtful words of plain BIO labels are
            marked first.
        output: The folder to write.
        config: The settings of training.
        dev: Gold labels, by which the best checkpoint is kept.
        device: Where the models run: auto, cpu, cuda, cuda:N or mps.
        resume: Continue an interrupted run.
        force: Replace a finished model.
        language: The text's language, where the labels do not say.
        reading: How to read the input.
        stage_one_cache: A folder through which several runs share each Stage I.
        gold: Files of corrected sentences, which are trusted whole.
        offline: Fetch nothing.
    """
    config, folder = (config or TrainingConfig()).checked(), Path(output)
    labels, dev, gold = (corpus_files(paths or []) for paths in (labels, dev, gold))
    if not labels and not gold:
        raise BondnerError("name a label file, or --gold")
    may_replace = force or (resume and is_finished(folder))
    check_model_folder(folder, [*labels, *dev, *gold], force=may_replace)
    rest = labels_in(labels, reading)
    first = list(islice(rest, 1))
    sentences: Iterable[Sentence] = chain(first, rest)
    dev_sentences, trusted = list(labels_in(dev, reading)), Gold.read(gold, reading)
    if language:
        check_language(language)
        sentences = (replace(sentence, language=language) for sentence in sentences)
        trusted = Gold(*([replace(s, language=language) for s in part] for part in trusted))
    if gold:
        sentences = trusted.overruling(sentences)
    if labels and config.method_class.learns_from_doubts:
        sentences = mark_undecided(sentences)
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
        type_set=first[0].type_set if first else None,
        offline=offline,
    )
