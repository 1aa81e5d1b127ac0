"""Scoring one label file against another."""

from corpora import BondnerError, ReadOptions, Scores, aligned, score
from corpora.io import STANDARD_INPUT, StrPath, display_name
from pipelines.files import labels_in


def evaluate(
    gold: StrPath, predicted: StrPath, *, strict: bool = False, reading: ReadOptions | None = None
) -> Scores:
    """Score one label file against another by the conlleval rule, as the papers do.

    Args:
        gold: The right labels.
        predicted: The labels to score, of the same text.
        strict: Ignore entities that open with `I-`.
        reading: How to read the input.
    """
    if str(gold) == str(predicted) == STANDARD_INPUT:
        raise BondnerError("only one of the two files can be standard input")
    truth, guesses = (labels_in(path, reading, strict=strict) for path in (gold, predicted))
    return score(aligned(truth, guesses, (display_name(gold), display_name(predicted))))
