"""A run's settings together with its method's defaults."""

from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from corpora import BondnerError
from corpora.io import StrPath, TomlFile
from corpora.runtime import log
from ner.settings import Settings

if TYPE_CHECKING:
    from ner.methods import Method

_ENGLISH, _MULTILINGUAL = "roberta-base", "FacebookAI/xlm-roberta-base"


class TrainingConfig(Settings, frozen=True, kw_only=True):
    """Everything that decides a run's result, other than its data.

    Args:
        method: robust, bond, coca or stage1.
        encoder: A Hugging Face encoder's name or folder, or a tagger to go on from. By default
            RoBERTa, and XLM-R outside English.
        seed: It repeats a run.
        max_steps: A cap on all stages together.
        epochs: The passes of both stages together.
        gold_steps: The length of each stage on trusted sentences.
        batch_size: Sentences a step, on average.
        max_length: Subwords a window.
        passage_words: Words of neighbouring sentences that are read together.
        layers: Keep only so many of the encoder's lowest layers.
        pretrained: Start from the encoder's weights, and not from random ones.
        freeze_embeddings: Leave the embeddings untrained.
        frozen_share: The share of the lowest layers that are left untrained.
        keep: With dev labels, the `best` or the `last` checkpoint.
        stage1: The settings of Stage I.
        stage2: Those of Stage II.
        optimiser: Those of AdamW.
        consistency: Those of the regularisers.
        robust: Those of `robust`.
    """

    @property
    def method_class(self) -> type["Method"]:
        from ner.methods import METHODS  # These import torch.

        return METHODS[self.method]

    @property
    def sentences_a_step(self) -> int:
        return self.batch_size or self.method_class.sentences_a_step

    @property
    def words_a_passage(self) -> int:
        return self.method_class.passage_words if self.passage_words is None else self.passage_words

    @property
    def frozen(self) -> float:
        """The share of the layers left untrained. They cannot learn noise, and cost a third."""
        if self.frozen_share is None:
            return self.method_class.frozen_share if self.pretrained else 0.0
        return self.frozen_share

    @property
    def encoder_name(self) -> str:
        return self.encoder or _ENGLISH

    def for_language(self, language: str | None) -> "TrainingConfig":
        """Where no encoder is named, name the language's."""
        if (language or "en").partition("-")[0] == "en":
            return replace(self, encoder=self.encoder_name)
        if self.encoder == _ENGLISH:
            log.warning("%s knows only English; %s would do better.", _ENGLISH, _MULTILINGUAL)
        return replace(self, encoder=self.encoder or _MULTILINGUAL)

    def checked(self) -> "TrainingConfig":
        """Hold settings made in Python to the limits that those in a file meet."""
        try:
            return msgspec.convert(msgspec.to_builtins(self), TrainingConfig)
        except msgspec.ValidationError as error:
            raise BondnerError(f"bad training setting: {error}") from None

    def as_json(self) -> dict[str, Any]:
        return msgspec.json.decode(msgspec.json.encode(self), type=dict[str, Any])

    @classmethod
    def load(cls, name: StrPath) -> "TrainingConfig":
        """Read training settings.

        Args:
            name: A TOML file, or the name of a shipped config.
        """
        shipped = Path(str(files("ner") / "configs"))
        path = Path(name) if Path(name).is_file() else shipped / f"{name}.toml"
        if not path.is_file():
            names = ", ".join(sorted(file.stem for file in shipped.glob("*.toml")))
            raise BondnerError(f"{name} is neither a file nor a shipped config ({names})")
        toml = TomlFile.read(path)
        return toml.convert(toml.data, cls)
