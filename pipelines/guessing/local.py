"""The guesser's pretrained models on this machine, behind the cache."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from gazetteers.store import AnswerCache
from kbmatch.evidence import Floats, Prompt
from ner.model import revision_of
from ner.pretrained import Embedder, MaskedModel

Question = TypeVar("Question")

_BATCH_SIZE = 64


class LocalModels:
    def __init__(
        self, masked: str, embedder: str, answers: AnswerCache, device: str, offline: bool
    ) -> None:
        self._masked = MaskedModel(masked, device, offline)
        self._embedder = Embedder(embedder, device, offline)
        self._names = _identity(masked, answers), _identity(embedder, answers)
        self._answers = answers
        self.words = self._masked.words

    def first_piece(self, word: str) -> int:
        return self._masked.first_piece(word)

    def log_probabilities(self, states: Floats) -> Floats:
        return self._masked.log_probabilities(states)

    def fill(self, prompts: Sequence[Prompt]) -> Floats:
        return self._vectors(self._names[0], prompts, self._masked.fill)

    def embed(self, texts: Sequence[str]) -> Floats:
        return self._vectors(self._names[1], texts, self._embedder.embed)

    def _vectors(
        self, model: str, questions: Sequence[Question], ask: Callable[[list[Question]], Floats]
    ) -> Floats:
        def answer(batch: list[Question]) -> list[bytes]:
            return [row.tobytes() for row in ask(batch).astype("<f2")]

        # Questions of like length need little padding.
        ordered = sorted(questions, key=lambda question: len(str(question)))
        found = self._answers.ask(model, ordered, answer, _BATCH_SIZE)
        return np.array([np.frombuffer(found[one], "<f2") for one in questions], np.float32)


def _identity(model: str, answers: AnswerCache) -> str:
    """A model may change under its name. The revision that was first met has the bare name."""
    if Path(model).is_dir():
        weights = sorted(Path(model).glob("*.safetensors")) or sorted(Path(model).glob("*.bin"))
        return repr([(str(file.resolve()), file.stat().st_mtime_ns) for file in weights] or model)
    revision = revision_of(model).encode()
    first = answers.ask("the first revision of", [model], lambda _: [revision], 1)[model]
    return repr(model if revision == first else (model, revision))
