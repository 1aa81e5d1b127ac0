"""A small, fast student of a trained tagger."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

import ner
from corpora import Passage, Paths, ReadOptions, Sentence, corpus_files
from corpora.io import StrPath
from corpora.runtime import DiskQueue, Reservoir
from ner import Optimiser, StageOne, TrainingConfig
from ner.data import swapped
from ner.model import check_model_folder, find_model, hub_offline, is_finished, read_manifest
from pipelines.files import open_corpus, passages_of
from pipelines.prediction import predictions

STUDENT = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LAYERS = 4

_WORDS_TO_LEARN_FROM, _MOST_PASSES = 1_000_000, 15
_NAMES_A_TYPE = 20_000
_SWAPPED_SHARE, _SURE = 0.5, 0.7
_MOST_INVENTED_WORDS, _MOST_INVENTED_COPIES, _NEW_WORD_SHARE = 150_000, 4, 0.3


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
    """Train a small, fast tagger on what a trained one finds, and give its folder.

    Args:
        model: The trained tagger, which teaches.
        corpus: Files or folders of unlabelled text. More helps most.
        output: The folder to write.
        encoder: The student's encoder.
        layers: How many of its lowest layers to keep.
        max_steps: A cap on the training.
        device: Where the models run.
        resume: Continue an interrupted run.
        force: Replace a finished model.
        reading: How to read the corpus.
        offline: Fetch nothing.
    """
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

    def taught(passages: Iterable[Passage]) -> Iterator[Sentence]:
        found = predictions(teacher, passages, device, manifest.language)
        return (replace(sentence, language=manifest.language) for sentence in found)

    lessons = _lessons(passages_of(records), taught, manifest.language)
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


def _lessons(
    passages: Iterable[Passage],
    taught: Callable[[Iterable[Passage]], Iterator[Sentence]],
    language: str,
) -> Iterator[Sentence]:
    """Give a small corpus variety: invented sentences, and then all again with other names."""
    chance = random.Random(0)
    names, words = _Names(chance), 0
    with DiskQueue[Sentence]() as real, DiskQueue[Sentence]() as invented:
        for sentence in taught(passages):
            words += len(sentence.tokens)
            names.add(sentence)
            real.put(sentence)
            yield sentence
        copies = min(_MOST_INVENTED_COPIES, _MOST_INVENTED_WORDS // max(1, words))
        if copies:
            originals = map(names.swapped_into, chain.from_iterable([real] * copies))
            for sentence in taught(map(_Vocabulary(language, chance).varied, originals)):
                invented.put(sentence)
                yield sentence
        passes = min(_MOST_PASSES, _WORDS_TO_LEARN_FROM / max(1, words)) / (1 + copies)
        for _ in range(1, round(passes)):
            yield from map(names.swapped_into, chain(real, invented))


class _Names:
    """The names of each type that the teacher is sure of. Add them all before swapping any."""

    def __init__(self, chance: random.Random) -> None:
        self._chance = chance
        self._seen = defaultdict[str, Reservoir[str]](lambda: Reservoir(_NAMES_A_TYPE))

    def add(self, sentence: Sentence) -> None:
        for span in (span for span in sentence.spans if (span.score or 0) >= _SURE):
            self._seen[span.label].offer(sentence.text_of(span))

    def swapped_into(self, sentence: Sentence) -> Sentence:
        others = [
            self._chance.choice(self._distinct[span.label])
            if span.label in self._distinct and self._chance.random() < _SWAPPED_SHARE
            else None
            for span in sentence.spans
        ]
        return swapped(sentence, others)

    @cached_property
    def _distinct(self) -> dict[str, list[str]]:
        return {label: sorted(set(sample.values)) for label, sample in self._seen.items()}


class _Vocabulary:
    """The language's words. Only the teacher can say what a sentence with such words holds."""

    def __init__(self, language: str, chance: random.Random) -> None:
        from wordfreq import available_languages, top_n_list

        code, self._chance = language.partition("-")[0], chance
        listed = top_n_list(code, 50_000)[500:] if code in available_languages() else []
        self._words = [word for word in listed if word.isalpha()]

    def varied(self, sentence: Sentence) -> Sentence:
        """Replace some words of the entities, and a few of the others, in the same letter case."""
        inside = {at for span in sentence.spans for at in range(span.start, span.end)}
        tokens = list(sentence.tokens)
        for at, token in enumerate(tokens if self._words else ()):
            share = _NEW_WORD_SHARE if at in inside else _NEW_WORD_SHARE / 5
            if len(token) > 3 and token.isalpha() and self._chance.random() < share:
                word = self._chance.choice(self._words)
                tokens[at] = (
                    word.upper() if token.isupper() else word.title() if token.istitle() else word
                )
        return replace(Sentence.from_tokens(tokens), doc=sentence.doc)
