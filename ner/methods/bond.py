"""BOND (Liang et al., 2020): the teacher's labels replace the distant ones."""

from torch import Tensor

from ner.data.dataset import Words
from ner.methods.method import Method
from ner.methods.targets import Targets, confident, soft_labels


class Bond(Method):
    has_teacher = True
    may_drift = True

    @classmethod
    def usual_round(cls, second: int) -> int:
        """Soft labels add entities quickly, and drift shows only between rounds."""
        return 20

    def from_teacher(self, words: Words, teacher: Tensor) -> Targets:
        stage = self.settings.stage2
        if stage.labels == "soft":
            return confident(soft_labels(teacher), stage.epsilon)
        hard = Targets.hard(teacher.argmax(dim=1), teacher.shape[1])
        return hard.weighted(confident(teacher, stage.epsilon).weights)
