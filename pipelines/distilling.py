"""A small, fast student of a trained tagger."""

import math
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

import ner
from corpora import Paths, ReadOptions, Sentence, corpus_files
from corpora.io import StrPath
from corpora.runtime import DiskQueue, Reservoir
from ner import Optimiser, StageOne, TrainingConfig
from ner.data import swapped
from ner.model import check_model_folder, find_model, hub_offline, is_finished, read_manifest
from pipelines.files import open_corpus, passages_of
from pipelines.prediction import predictions

STUDENT = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LAYERS = 4

_WORDS_TO_LEARN_FROM, _MOST_PASSES = 1_000_000, 12
_NAMES_A_TYPE = 20_000
_SWAPPED_SHARE, _SURE = 0.5, 0.7


def distil(
    model: StrPath,
    corpus: Paths,
    output: StrPath,
    *,
    encoder: str = STUDENT,
    layers: int = LAYERS,
    max_steps: int | None = None,
    device: str = "auto",
    resume: bool = False,
    force: bool = False,
    reading: ReadOptions | None = None,
    offline: bool = False,
) -> Path:
    """Train the lowest `layers` of `encoder` on what `model` finds in a corpus."""
    with hub_offline(offline):
        teacher = find_model(model)
    files, manifest, folder = corpus_files(corpus), read_manifest(teacher), Path(output)
    may_replace = force or (resume and is_finished(folder))
    check_model_folder(folder, [*files, *teacher.iterdir()], force=may_replace)
    records = open_corpus(files, reading)
    config = TrainingConfig(
        method="stage1",
        encoder=encoder,
        layers=layers,
        max_steps=max_steps,
        passage_words=manifest.passage_words,
        stage1=StageOne(epochs=1),
        optimiser=Optimiser(learning_rate=3e-4),
    ).checked()
    found = predictions(teacher, passages_of(records), device, manifest.language)
    lessons = _passes(replace(sentence, language=manifest.language) for sentence in found)
    with hub_offline(offline):
        from ner.pretrained import check_encoder

        check_encoder(config)
        return ner.train(
            lessons,
            output,
            config,
            device=device,
            resume=resume,
            force=force,
            type_set=manifest.type_set,
        )


def _passes(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Repeat a small corpus with its names swapped about, so that the student learns contexts."""
    names = defaultdict[str, Reservoir[str]](lambda: Reservoir(_NAMES_A_TYPE))
    words, chance = 0, random.Random(0)
    with DiskQueue[Sentence]() as kept:
        for sentence in sentences:
            words += len(sentence.tokens)
            for span in (span for span in sentence.spans if (span.score or 0) >= _SURE):
                names[span.label].offer(sentence.text_of(span))
            kept.put(sentence)
            yield sentence
        distinct = {label: sorted(set(own.values)) for label, own in names.items()}
        for _ in range(1, min(_MOST_PASSES, math.ceil(_WORDS_TO_LEARN_FROM / max(1, words)))):
            for sentence in kept:
                others = [
                    chance.choice(distinct[span.label])
                    if span.label in distinct and chance.random() < _SWAPPED_SHARE
                    else None
                    for span in sentence.spans
                ]
                yield swapped(sentence, others)
