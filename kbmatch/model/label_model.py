"""The label model: from all the evidence about each candidate to a distribution over the types.

A first pass weighs the sources. A second adds what the first made of the other candidates.
"""

from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec import Struct

from corpora import BondnerError
from corpora.io import StrPath
from kbmatch.maths import Floats
from kbmatch.model.block import NOT_KNOWN, Block
from kbmatch.model.features import Feature, Features, features_of
from kbmatch.model.fitting import Sample, fitted
from kbmatch.model.smoothing import Smoother
from kbmatch.model.weights import Weights

SHIPPED = Path(str(files("kbmatch.model") / "weights.json"))
ROUNDS = 2
# A user's few sentences move the weights only as far as they must.
_PENALTY = 2.0
_TRUSTED = "trusted sentences"


class Verdicts(NamedTuple):
    """A block's distributions, and the features and weights that gave them."""

    distributions: Floats
    features: Features
    weights: Weights


class LabelModel(Struct):
    first: Weights
    second: Weights

    @classmethod
    def load(cls, path: StrPath | None = None) -> "LabelModel":
        try:
            return msgspec.json.decode(Path(path or SHIPPED).read_bytes(), type=cls)
        except (OSError, msgspec.MsgspecError) as error:
            raise BondnerError(f"{path} is not a label model's weights ({error})") from None

    def judge(self, block: Block) -> Verdicts:
        """Gold sentences and a teacher's refit the weights, for this block and the later ones."""
        direct, smoother = features_of(block), Smoother(block)
        if not direct.proposed.size:
            return Verdicts(self.first.distributions(direct), direct, self.first)
        has_trusted = (block.trusted_labels != NOT_KNOWN).any()
        if has_trusted or any(name.startswith(_TRUSTED) for name in self.first.type):
            direct = direct.plus(list(_type_offsets(block)))
        if has_trusted:
            self.first = _refitted(self.first, direct, block)
        distributions = self.first.distributions(direct)
        # Looked-up names gain nothing from a second round, and must be quick.
        for number in range(ROUNDS if block.forms.any() else 1):
            features = smoother.smoothed(direct, distributions)
            if has_trusted and not number:
                self.second = _refitted(self.second, features, block)
            distributions = self.second.distributions(features)
        return Verdicts(distributions, features, self.second)


def _refitted(weights: Weights, features: Features, block: Block) -> Weights:
    return fitted([Sample.of(features, block.trusted_labels)], weights, _PENALTY)


def _type_offsets(block: Block) -> Iterator[Feature]:
    """Only a refit may learn about a type by its name."""
    rows, types = np.arange(len(block.candidates)), block.labels[:-1]
    for label, unit in zip(types, 2 * np.eye(len(types), dtype=np.float32), strict=True):
        values = np.broadcast_to(unit, (len(rows), len(types)))
        yield Feature(f"{_TRUSTED}: {label}", _TRUSTED, rows, values)
