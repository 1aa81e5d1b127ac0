"""What a method supplies. As it stands here, it is Stage I alone."""

import math
from typing import Any, ClassVar, NamedTuple

from torch import Tensor

from ner.data.dataset import Dataset, Words
from ner.data.windows import Padded
from ner.methods.calibration import Calibration
from ner.methods.targets import Targets
from ner.settings import Settings

MOST_STEPS = 3000


class Lengths(NamedTuple):
    """The steps of each stage, and of one teacher's round."""

    first: int
    second: int
    round: int


class Method:
    """Cross-entropy on the distant labels, stopped early."""

    sentences_a_step: ClassVar[int] = 16
    passage_words: ClassVar[int] = 0
    frozen_share: ClassVar[float] = 0.0
    rounds: ClassVar[int] = 0
    learns_from_doubts: ClassVar[bool] = False
    grows: ClassVar[bool] = True
    """Whether Stage I gains by being longer, where a GPU has the time."""

    def __init__(self, settings: Settings, data: Dataset, calibration: Calibration) -> None:
        self.settings = settings
        self.data = data
        self.calibration = calibration

    @classmethod
    def usual_steps(cls, earned: int) -> tuple[int, int]:
        """Give each stage's steps, from those that the size of the corpus has earned."""
        return min(earned, MOST_STEPS), min(earned, MOST_STEPS)

    @classmethod
    def lengths(cls, settings: Settings, epoch: int) -> Lengths:
        """`epoch` is the number of steps in one pass over the corpus."""
        # A larger corpus earns more steps, but fewer passes: noise is learnt by repetition.
        first, second = cls.usual_steps(max(round(20 * math.sqrt(epoch)), 100))
        first = settings.stage1.steps or math.ceil((settings.stage1.epochs or 0) * epoch) or first
        if not cls.rounds:
            return Lengths(first, 0, 1)
        if settings.stage2.steps is not None:
            second = settings.stage2.steps
        elif settings.epochs:
            second = max(0, math.ceil(settings.epochs * epoch) - first)
        usual_round = max(1, math.ceil(second / cls.rounds))
        return Lengths(first, second, settings.stage2.round_steps or usual_round)

    @classmethod
    def stage_one_settings(cls, settings: Settings) -> dict[str, Any]:
        """Give the method's own settings on which Stage I depends."""
        return {}

    @property
    def joins_touching(self) -> bool:
        """Say whether two touching entities of one type are likelier to be one, in pieces."""
        return False

    def from_labels(self, words: Words, student: Tensor, progress: float) -> Targets:
        """Stage I, `progress` of the way through: a batch's targets, given the student's view."""
        return Targets.hard(words.tags, student.shape[1])

    def from_teacher(self, words: Words, teacher: Tensor) -> Targets:
        """Stage II: targets for all the words of a round, given the teacher's probabilities."""
        return Targets.hard(words.tags, teacher.shape[1])

    def loss(self, targets: Targets, logits: Tensor, subwords: Tensor, batch: Padded) -> Tensor:
        """`logits` has a row for each word, and `subwords` one for each place in the batch."""
        return targets.loss(logits)
