"""What a method supplies. As it stands here, it is Stage I alone."""

import math
from typing import Any, ClassVar, NamedTuple

from torch import Tensor

from ner.data.dataset import Dataset, Words
from ner.data.windows import Padded
from ner.methods.calibration import Calibration
from ner.methods.targets import Targets
from ner.settings import Settings

_LEAST_STEPS, _MOST_STEPS = 100, 3000


class Lengths(NamedTuple):
    """The steps of each stage, and of one teacher's round."""

    first: int
    second: int
    round: int


def default_steps(epoch: int) -> int:
    """20·√(steps an epoch), from 100 to 3,000: repeating a corpus teaches its noise."""
    return min(max(round(20 * math.sqrt(epoch)), _LEAST_STEPS), _MOST_STEPS)


class Method:
    """Cross-entropy on the distant labels, stopped early."""

    sentences_a_step: ClassVar[int] = 16
    passage_words: ClassVar[int] = 0
    frozen_share: ClassVar[float] = 0.0
    learns_from_doubts: ClassVar[bool] = False
    has_teacher: ClassVar[bool] = False
    may_drift: ClassVar[bool] = False
    """Whether each teacher finds more entities than the last, with no end."""
    enough_agreement: ClassVar[float] = 0.4
    """The share of its labels that the average type must reach before Stage I winds down."""
    grows: ClassVar[bool] = True
    """Whether Stage I gains by being longer, where a GPU has the time."""

    def __init__(self, settings: Settings, data: Dataset, calibration: Calibration) -> None:
        self.settings = settings
        self.data = data
        self.calibration = calibration

    @classmethod
    def usual_steps(cls, earned: int) -> tuple[int, int]:
        """Give each stage's steps, from those that the size of the corpus has earned."""
        return earned, earned

    @classmethod
    def usual_round(cls, second: int) -> int:
        """Give the steps of one teacher, from those of Stage II."""
        return second

    @classmethod
    def lengths(cls, settings: Settings, epoch: int) -> Lengths:
        """`epoch` is the number of steps in one pass over the corpus."""
        earned = default_steps(epoch)
        first, second = cls.usual_steps(earned)
        # A student that starts afresh needs as long as the first one did.
        is_fresh = settings.stage2.reinitialise
        first, second = cls.chosen_steps(settings, epoch, first, 2 * earned if is_fresh else second)
        usual_round = earned if is_fresh else max(1, cls.usual_round(second))
        return Lengths(first, second, settings.stage2.round_steps or usual_round)

    @classmethod
    def chosen_steps(
        cls, settings: Settings, epoch: int, first: int, second: int
    ) -> tuple[int, int]:
        """Let the settings overrule the usual steps of each stage."""
        first = settings.stage1.steps or math.ceil((settings.stage1.epochs or 0) * epoch) or first
        if settings.stage2.steps is not None:
            second = settings.stage2.steps
        elif settings.epochs:
            second = max(0, math.ceil(settings.epochs * epoch) - first)
        return first, second if cls.has_teacher else 0

    @classmethod
    def stage_one_settings(cls, settings: Settings) -> dict[str, Any]:
        """Give the method's own settings on which Stage I depends."""
        return {}

    def from_labels(self, words: Words, student: Tensor, progress: float) -> Targets:
        """Stage I, `progress` of the way through: a batch's targets, given the student's view."""
        return Targets.hard(words.tags, student.shape[1])

    def from_teacher(self, words: Words, teacher: Tensor) -> Targets:
        """Stage II: targets for all the words of a round, given the teacher's probabilities."""
        return Targets.hard(words.tags, teacher.shape[1])

    def loss(self, targets: Targets, logits: Tensor, subwords: Tensor, batch: Padded) -> Tensor:
        """`logits` has a row for each word, and `subwords` one for each place in the batch."""
        return targets.loss(logits)
