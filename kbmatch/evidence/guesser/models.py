"""What the guesser asks of pretrained models. Its caller supplies them, so this needs no torch."""

from collections.abc import Sequence
from typing import Protocol

from kbmatch.maths import Floats

Prompt = tuple[str, str]
"""The text before a blank, and the text after it."""


class Models(Protocol):
    words: list[str]
    """The masked model's vocabulary. A piece that opens a word has a space before it."""

    def first_piece(self, word: str) -> int: ...

    def fill(self, prompts: Sequence[Prompt]) -> Floats:
        """Give the masked model's state at each blank."""

    def log_probabilities(self, states: Floats) -> Floats:
        """Give, for each state, a score for each of `words`."""

    def embed(self, texts: Sequence[str]) -> Floats:
        """Give vectors of length 1, which are alike where the meanings are."""


def prompt(template: str, **values: str) -> Prompt:
    """Split before filling in, so that nothing in the user's text can make a blank."""
    before, _, after = template.partition("{blank}")
    return before.format(**values), after.format(**values)
