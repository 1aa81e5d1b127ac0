"""The label model: from all the evidence about each candidate to a distribution over the types.

A first pass weighs the sources. A second adds what the first made of the other candidates.
In a teacher's sentences, its answers then update that.
"""

from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from corpora import BondnerError
from corpora.io import StrPath
from kbmatch.maths import Floats
from kbmatch.model.block import NOT_KNOWN, Block
from kbmatch.model.features import Features, features_of
from kbmatch.model.fitting import Sample, fitted
from kbmatch.model.local import TRUSTED, local_features
from kbmatch.model.smoothing import Smoother
from kbmatch.model.teacher import TeacherErrors, corrected, teacher_errors
from kbmatch.model.weights import Weights

SHIPPED = Path(str(files("kbmatch.model") / "weights.json"))
ROUNDS = 2
# A user's few sentences move the weights only as far as they must.
_PENALTY = 2.0


class Verdicts(NamedTuple):
    """A block's distributions, and the features and weights that gave them."""

    distributions: Floats
    features: Features
    weights: Weights


class LabelModel(Struct, frozen=True, omit_defaults=True):
    first: Weights
    second: Weights
    errors: TeacherErrors = TeacherErrors()

    @classmethod
    def load(cls, path: StrPath | None = None) -> "LabelModel":
        try:
            return msgspec.json.decode(Path(path or SHIPPED).read_bytes(), type=cls)
        except (OSError, msgspec.MsgspecError) as error:
            raise BondnerError(f"{path} is not a label model's weights ({error})") from None

    def refitted(self, block: Block) -> "LabelModel":
        """Fit the weights to a block's gold sentences and its teacher's, starting from these."""
        if (block.trusted_labels == NOT_KNOWN).all() or len(block.labels) == 1:
            return self
        direct, smoother = features_of(block).plus(local_features(block)), Smoother(block)
        first = _refitted(self.first, direct, block)
        features = smoother.smoothed(direct, first.distributions(direct))
        second = _refitted(self.second, features, block)
        return LabelModel(first, second, teacher_errors(block, second.distributions(features)))

    def judge(self, block: Block) -> Verdicts:
        direct, smoother = features_of(block), Smoother(block)
        if not direct.proposed.size:
            return Verdicts(self.first.distributions(direct), direct, self.first)
        if any(name.startswith(TRUSTED) for name in self.first.type):
            direct = direct.plus(local_features(block))
        distributions = self.first.distributions(direct)
        # Looked-up names gain nothing from a second round, and must be quick.
        for _ in range(ROUNDS if block.forms.any() else 1):
            features = smoother.smoothed(direct, distributions)
            distributions = self.second.distributions(features)
        if block.taught:
            distributions = corrected(block, distributions, self.errors)
        return Verdicts(distributions, features, self.second)


def _refitted(weights: Weights, features: Features, block: Block) -> Weights:
    return fitted([Sample.of(features, block.trusted_labels)], weights, _PENALTY)
