"""The settings of a training run. A setting left as `None` follows from the corpus and method."""

from importlib.resources import files
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct

from corpora import BondnerError
from corpora.settings import TomlFile
from corpora.streams import StrPath

MethodName = Literal["stage1", "bond", "coca", "robust"]
Regulariser = Literal["none", "mean-teacher", "vat"]

Count = Annotated[int, Meta(ge=1)]
Natural = Annotated[int, Meta(ge=0)]
Positive = Annotated[float, Meta(gt=0)]
Share = Annotated[float, Meta(ge=0, le=1)]
Decay = Annotated[float, Meta(ge=0, lt=1)]


class _Settings(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class StageOne(_Settings, frozen=True):
    """Training on the distant labels."""

    steps: Count | None = None
    epochs: Positive | None = None
    regulariser: Regulariser = "none"


class StageTwo(_Settings, frozen=True):
    """Self-training, in rounds of one teacher each."""

    steps: Natural | None = None
    round_steps: Count | None = None
    labels: Literal["soft", "hard"] = "soft"
    epsilon: Share = 0.9
    reinitialise: bool = False
    regulariser: Regulariser = "none"


class Optimiser(_Settings, frozen=True):
    """AdamW, with a linear warm-up and decay in each stage or over both."""

    learning_rate: Positive | None = None
    head_factor: Positive = 10.0
    stage2_factor: Positive = 0.5
    betas: tuple[Decay, Decay] = (0.9, 0.98)
    weight_decay: Share = 1e-4
    warmup: Decay = 0.1
    one_schedule: bool = False


class Consistency(_Settings, frozen=True):
    """The mean teacher and virtual adversarial training."""

    weight: Positive = 1.0
    decay: Decay = 0.99
    radius: Positive = 0.05


class Robust(_Settings, frozen=True):
    """What `robust` trusts; docs/training.md gives the equations."""

    q: Share = 0.7
    anchor: Annotated[float, Meta(gt=0, le=1)] = 0.1
    outside_weight: Share = 0.2
    exhaustive: bool | None = None
    votes: Share = 0.5


class TrainingConfig(_Settings, frozen=True):
    """Everything that decides a run's result, other than its data."""

    method: MethodName = "robust"
    encoder: str = "roberta-base"
    seed: Natural = 0
    max_steps: Count | None = None
    epochs: Positive | None = None
    batch_size: Count | None = None
    max_length: Annotated[int, Meta(ge=16)] = 128
    passage_words: Natural | None = None
    pretrained: bool = True
    freeze_embeddings: bool = True
    frozen_share: Decay | None = None
    keep: Literal["best", "last"] = "best"
    stage1: StageOne = StageOne()
    stage2: StageTwo = StageTwo()
    optimiser: Optimiser = Optimiser()
    consistency: Consistency = Consistency()
    robust: Robust = Robust()

    @property
    def sentences_a_step(self) -> int:
        return self.batch_size or (8 if self.method == "robust" else 16)

    @property
    def words_a_passage(self) -> int:
        if self.passage_words is None:
            return 60 if self.method == "robust" else 0
        return self.passage_words

    @property
    def frozen(self) -> float:
        """The share of the layers left untrained. They cannot learn noise, and cost a third."""
        if self.frozen_share is None:
            return 0.5 if self.method == "robust" and self.pretrained else 0.0
        return self.frozen_share

    @classmethod
    def load(cls, name: StrPath) -> "TrainingConfig":
        """Read a TOML file, or one of the shipped configs by name."""
        shipped = Path(str(files("ner") / "configs"))
        path = Path(name) if Path(name).is_file() else shipped / f"{name}.toml"
        if not path.is_file():
            names = ", ".join(sorted(file.stem for file in shipped.glob("*.toml")))
            raise BondnerError(f"{name} is neither a file nor a shipped config ({names})")
        toml = TomlFile.read(path)
        return toml.convert(toml.data, cls)
