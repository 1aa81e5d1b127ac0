"""Entity-level precision, recall and F1."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from corpora.sentences import Sentence


@dataclass(frozen=True)
class Score:
    """Counts of entities, with their `precision`, `recall` and `f1`.

    Args:
        correct: Those found with the right borders and type.
        predicted: All that were found.
        gold: All that should have been.
    """

    correct: int
    predicted: int
    gold: int

    @property
    def precision(self) -> float:
        return self.correct / self.predicted if self.predicted else 0.0

    @property
    def recall(self) -> float:
        return self.correct / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.correct / (self.predicted + self.gold) if self.correct else 0.0


@dataclass(frozen=True)
class Scores(Score):
    """The micro-average over all types, and each type's own score.

    Args:
        correct: Those found with the right borders and type.
        predicted: All that were found.
        gold: All that should have been.
        types: Each type's `Score`.
    """

    types: dict[str, Score]


def score(pairs: Iterable[tuple[Sentence, Sentence]]) -> Scores:
    """Give entity-level precision, recall and F1.

    Args:
        pairs: Each gold sentence with its prediction.
    """
    correct, predicted, gold = Counter[str](), Counter[str](), Counter[str]()
    for truth, guess in pairs:
        expected = {(span.start, span.end, span.label) for span in truth.spans}
        found = {(span.start, span.end, span.label) for span in guess.spans}
        gold.update(label for _, _, label in expected)
        predicted.update(label for _, _, label in found)
        correct.update(label for _, _, label in expected & found)
    types = {
        label: Score(correct[label], predicted[label], gold[label])
        for label in sorted(gold | predicted)
    }
    return Scores(correct.total(), predicted.total(), gold.total(), types)
