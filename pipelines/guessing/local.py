"""The guesser's pretrained models on this machine, behind the cache."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from gazetteers.store import AnswerCache
from kbmatch.evidence import Floats, Prompt
from ner.model import revision_of
from ner.pretrained import Embedder, MaskedModel

Question = TypeVar("Question")

_BATCH_SIZE = 512


class Loaded(NamedTuple):
    names: tuple[str, str]
    masked: MaskedModel
    embedder: Embedder

    @classmethod
    def of(cls, masked: str, embedder: str, device: str, offline: bool) -> "Loaded":
        models = MaskedModel(masked, device, offline), Embedder(embedder, device, offline)
        return cls((masked, embedder), *models)


class LocalModels:
    """Each use of a model is made within `turn`, which is told the number of new questions."""

    def __init__(
        self,
        loaded: Loaded,
        answers: AnswerCache,
        batch_size: int = _BATCH_SIZE,
        turn: Callable[[int], AbstractContextManager[object]] = nullcontext,
    ) -> None:
        names, self._masked, self._embedder = loaded
        self._names = [_identity(name, answers) for name in names]
        self._answers, self._batch_size, self._turn = answers, batch_size, turn
        with turn(0):
            self.words = self._masked.words

    def first_piece(self, word: str) -> int:
        with self._turn(0):
            return self._masked.first_piece(word)

    def log_probabilities(self, states: Floats) -> Floats:
        with self._turn(0):
            return self._masked.log_probabilities(states)

    def fill(self, prompts: Sequence[Prompt]) -> Floats:
        return self._vectors(self._names[0], prompts, self._masked.fill)

    def embed(self, texts: Sequence[str]) -> Floats:
        return self._vectors(self._names[1], texts, self._embedder.embed)

    def _vectors(
        self, model: str, questions: Sequence[Question], ask: Callable[[list[Question]], Floats]
    ) -> Floats:
        def answer(batch: list[Question]) -> list[bytes]:
            with self._turn(len(batch)):
                return [row.tobytes() for row in ask(batch).astype("<f2")]

        # Questions of like length need little padding.
        ordered = sorted(questions, key=lambda question: len(str(question)))
        found = self._answers.ask(model, ordered, answer, self._batch_size)
        return np.array([np.frombuffer(found[one], "<f2") for one in questions], np.float32)


def load_models(
    masked: str, embedder: str, answers: AnswerCache, device: str, offline: bool
) -> LocalModels:
    return LocalModels(Loaded.of(masked, embedder, device, offline), answers)


def _identity(model: str, answers: AnswerCache) -> str:
    """A model may change under its name. The revision that was first met has the bare name."""
    if Path(model).is_dir():
        weights = sorted(Path(model).glob("*.safetensors")) or sorted(Path(model).glob("*.bin"))
        return repr([(str(file.resolve()), file.stat().st_mtime_ns) for file in weights] or model)
    revision = revision_of(model).encode()
    first = answers.ask("the first revision of", [model], lambda _: [revision], 1)[model]
    return repr(model if revision == first else (model, revision))
