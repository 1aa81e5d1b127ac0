"""The settings of a training run. One left as `None` follows from the corpus and method."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

MethodName = Literal["stage1", "bond", "coca", "robust"]
Regulariser = Literal["none", "mean-teacher", "vat"]

Count = Annotated[int, Meta(ge=1)]
Natural = Annotated[int, Meta(ge=0)]
Positive = Annotated[float, Meta(gt=0)]
Share = Annotated[float, Meta(ge=0, le=1)]
Decay = Annotated[float, Meta(ge=0, lt=1)]


class _Table(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class StageOne(_Table, frozen=True, kw_only=True):
    """Training on the distant labels.

    Args:
        steps: Its length; by default 20·√(steps an epoch), from 100 to 3,000.
        epochs: Its length in passes over the corpus.
        regulariser: A further loss: `mean-teacher` or `vat`.
    """

    steps: Count | None = None
    epochs: Positive | None = None
    regulariser: Regulariser = "none"


class StageTwo(_Table, frozen=True, kw_only=True):
    """Self-training, in rounds of one teacher each.

    Args:
        steps: Its length; by default that of Stage I, or for `robust` half.
        round_steps: The steps of each teacher.
        labels: For `bond`, the teacher's distributions or its best tags.
        epsilon: The confidence that a word's label needs.
        reinitialise: Start each student from the pretrained weights.
        regulariser: A further loss: `mean-teacher` or `vat`.
    """

    steps: Natural | None = None
    round_steps: Count | None = None
    labels: Literal["soft", "hard"] = "soft"
    epsilon: Share = 0.9
    reinitialise: bool = False
    regulariser: Regulariser = "none"


class Optimiser(_Table, frozen=True, kw_only=True):
    """AdamW, with a linear warm-up and decay in each stage or over both.

    Args:
        learning_rate: By default 5e-5, divided by the encoder's width against 768, and by the share
            of its layers that are trained.
        head_factor: The rate's multiple for the top layer.
        stage2_factor: The rate's multiple in Stage II.
        betas: Adam's decay rates.
        weight_decay: AdamW's weight decay.
        warmup: The share of the steps in which the rate rises.
        one_schedule: One rise and fall over both stages.
    """

    learning_rate: Positive | None = None
    head_factor: Positive = 10.0
    stage2_factor: Positive = 0.5
    betas: tuple[Decay, Decay] = (0.9, 0.98)
    weight_decay: Share = 1e-4
    warmup: Decay = 0.1
    one_schedule: bool = False


class Consistency(_Table, frozen=True, kw_only=True):
    """The mean teacher and virtual adversarial training.

    Args:
        weight: The weight of their loss.
        decay: The share of the mean teacher's weights that each step keeps.
        radius: The adversarial step, as a share of each embedding's length.
    """

    weight: Positive = 1.0
    decay: Decay = 0.99
    radius: Positive = 0.05


class Robust(_Table, frozen=True, kw_only=True):
    """What `robust` trusts; docs/methods.md gives the equations.

    Args:
        q: How strongly the labels that the student doubts are discounted.
        anchor: In Stage II, the weight of a tag that the labels rule out.
        outside_weight: How much an unknown name counts as O.
        exhaustive: Whether unknown names are entities; by default, as the labels say.
        votes: How far a word's other mentions move its type.
    """

    q: Share = 0.7
    anchor: Annotated[float, Meta(gt=0, le=1)] = 0.1
    outside_weight: Share = 0.2
    exhaustive: bool | None = None
    votes: Share = 0.5


class Settings(_Table, frozen=True, kw_only=True):
    """The keys of a config file. `TrainingConfig` adds what follows from the method."""

    method: MethodName = "robust"
    encoder: Annotated[str, Meta(min_length=1)] | None = None
    seed: Natural = 0
    max_steps: Count | None = None
    epochs: Positive | None = None
    gold_steps: Count | None = None
    batch_size: Count | None = None
    max_length: Annotated[int, Meta(ge=16)] = 128
    passage_words: Natural | None = None
    layers: Count | None = None
    pretrained: bool = True
    freeze_embeddings: bool = True
    frozen_share: Decay | None = None
    keep: Literal["best", "last"] = "best"
    stage1: StageOne = StageOne()
    stage2: StageTwo = StageTwo()
    optimiser: Optimiser = Optimiser()
    consistency: Consistency = Consistency()
    robust: Robust = Robust()
