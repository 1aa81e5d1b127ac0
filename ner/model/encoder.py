"""Hugging Face encoders with a linear layer on top. Their naming stays in this file."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import constants
from msgspec.structs import replace
from safetensors import safe_open
from torch import Tensor, nn
from transformers import AutoConfig, AutoModelForTokenClassification, AutoTokenizer
from transformers.utils import logging as transformers_logging

from corpora import BondnerError
from corpora.runtime import log
from ner.config import TrainingConfig
from ner.data.moving import moved
from ner.data.tagset import OUTSIDE, TagSet
from ner.data.windows import Padded, WindowCutter
from ner.model.devices import choose_device, inference_type
from ner.model.folder import WEIGHTS_FILE, inherited_types, is_finished
from ner.model.hub import hub_options
from ner.model.network import SUBWORDS_A_GPU_BATCH, Batcher, Floats, Network

Model = Any
"""A transformers token-classification model; the library gives them no common static type."""


@dataclass(frozen=True)
class Vocabulary:
    """An encoder's tokenizer, and the lengths that the encoder works at."""

    tokenizer: Any
    max_length: int
    passage_words: int

    @classmethod
    def load(cls, config: TrainingConfig) -> "Vocabulary":
        with loading(config.encoder_name) as options:
            architecture = AutoConfig.from_pretrained(config.encoder_name, **options)
            tokenizer = AutoTokenizer.from_pretrained(
                config.encoder_name, add_prefix_space=True, **options
            )
        if not tokenizer.is_fast or tokenizer.pad_token_id is None:
            raise BondnerError(f"{config.encoder_name} needs a fast tokenizer with a padding token")
        # RoBERTa spends two of its positions on padding.
        positions = getattr(architecture, "max_position_embeddings", config.max_length + 2) - 2
        return cls(tokenizer, min(config.max_length, positions), config.words_a_passage)

    @property
    def pad_id(self) -> int:
        return int(self.tokenizer.pad_token_id)

    def cutter(self) -> WindowCutter:
        tokenizer_json = self.tokenizer.backend_tokenizer.to_str().encode()
        return WindowCutter(tokenizer_json, self.max_length, self.passage_words)


def check_encoder(config: TrainingConfig) -> None:
    """Raise unless training could load the encoder."""
    config = with_model_folder(config)
    Vocabulary.load(config)
    new_model(config, TagSet(["any"]))


def with_model_folder(config: TrainingConfig) -> TrainingConfig:
    """As an encoder, a run's folder means its model."""
    inside = Path(config.encoder_name, "model")
    return replace(config, encoder=str(inside)) if is_finished(inside) else config


def new_model(config: TrainingConfig, tags: TagSet) -> Model:
    """Load the encoder under a fresh head, and freeze what the settings leave untrained."""
    torch.manual_seed(config.seed)
    with loading(config.encoder_name) as options:
        architecture = AutoConfig.from_pretrained(config.encoder_name, **options)
        architecture.id2label = dict(enumerate(tags.tags))
        architecture.label2id = {tag: index for index, tag in enumerate(tags.tags)}
        if config.layers:
            _keep_lowest(architecture, config.layers)
        if not config.pretrained:
            return AutoModelForTokenClassification.from_config(architecture)
        model = AutoModelForTokenClassification.from_pretrained(
            config.encoder_name,
            config=architecture,
            dtype=torch.float32,
            ignore_mismatched_sizes=True,
            **options,
        )
    if config.freeze_embeddings:
        getattr(model.base_model, "embeddings", model.get_input_embeddings()).requires_grad_(False)
    layers = _layers(model)
    layers[: int(config.frozen * len(layers))].requires_grad_(False)
    return model


def _layers(model: Model) -> nn.ModuleList:
    stacks = (part for part in model.base_model.modules() if isinstance(part, nn.ModuleList))
    return next(stacks, nn.ModuleList())


def frozen_layers(model: Model) -> list[nn.Module]:
    return [layer for layer in _layers(model) if not trainable(layer)]


def _keep_lowest(architecture: Any, layers: int) -> None:
    architecture.num_hidden_layers = min(layers, architecture.num_hidden_layers)
    if kinds := getattr(architecture, "layer_types", None):
        architecture.layer_types = kinds[:layers]


def inherit_head(model: Model, config: TrainingConfig, tags: TagSet) -> bool:
    """Where the encoder is a tagger of ours, give each tag of the same name its weights."""
    if not (known := inherited_types(config.encoder_name)) or not config.pretrained:
        return False
    theirs = TagSet(known).tags
    rows = [tags.tags.index(tag) for tag in theirs]
    with (
        loading(config.encoder_name),
        safe_open(Path(config.encoder_name, WEIGHTS_FILE), "pt") as stored,
    ):
        for name, weight in model.named_parameters():
            if is_head(model, name) and len(weight) == len(tags):
                weight.data[rows] = stored.get_tensor(name).float()
    return True


def load_trained(path: Path, device: str, threads: int | None = None) -> Model:
    if threads:
        torch.set_num_threads(threads)
    target = choose_device(device)
    with quiet():
        model = AutoModelForTokenClassification.from_pretrained(
            path, use_safetensors=True, trust_remote_code=False
        )
    return model.to(target).eval()


def trainable(model: Model) -> dict[str, nn.Parameter]:
    return {name: weight for name, weight in model.named_parameters() if weight.requires_grad}


def is_head(model: Model, parameter_name: str) -> bool:
    return not parameter_name.startswith(f"{model.base_model_prefix}.")


def favour_outside(model: Model, logit: float) -> None:
    """Raise the head's bias for O."""
    biases = [w for name, w in trainable(model).items() if is_head(model, name) and w.dim() == 1]
    with torch.no_grad():
        biases[-1][OUTSIDE] += logit


def inputs_of(batch: Padded, device: torch.device) -> dict[str, Tensor]:
    return {
        "input_ids": moved(torch.from_numpy(batch.ids), device),
        "attention_mask": moved(torch.from_numpy(batch.mask), device),
    }


def subword_logits(output: Any) -> Tensor:
    """Give one row for each subword of the batch, as `Padded.heads` indexes them."""
    logits: Tensor = output.logits
    return logits.flatten(0, 1).float()


def torch_network(model: Model) -> Network:
    device = model.device
    precision = inference_type(device, model.config.hidden_size)
    if device.type == "cuda" and precision is torch.float32:
        precision = torch.float16
    mixed = partial(torch.autocast, device.type, precision)

    def run(batch: Padded) -> Floats:
        model.eval()
        try:
            with torch.no_grad(), nullcontext() if precision is torch.float32 else mixed():
                logits = subword_logits(model(**inputs_of(batch, device)))
        except torch.OutOfMemoryError as error:
            raise MemoryError from error
        return logits[batch.heads].cpu().numpy()

    return Network(run) if device.type == "cpu" else Network(run, Batcher(SUBWORDS_A_GPU_BATCH))


@contextmanager
def quiet(with_bars: bool = False) -> Iterator[None]:
    """Hide the report that the head is new, and the bars for reading and writing weights."""
    verbosity = transformers_logging.get_verbosity()
    bars = transformers_logging.is_progress_bar_enabled()
    transformers_logging.set_verbosity_error()
    if not with_bars:
        transformers_logging.disable_progress_bar()
    try:
        yield
    finally:
        transformers_logging.set_verbosity(verbosity)
        if bars:
            transformers_logging.enable_progress_bar()


@cache
def _announce_download(encoder: str) -> None:
    log.info("Fetching %s from the Hugging Face Hub, once.", encoder)


@contextmanager
def loading(encoder: str) -> Iterator[dict[str, Any]]:
    """Yield the options for `from_pretrained`, and show the progress of a download."""
    options = hub_options(encoder)
    is_download = not (options["local_files_only"] or constants.HF_HUB_OFFLINE)
    if is_download:
        _announce_download(encoder)
    try:
        with quiet(with_bars=is_download and log.isEnabledFor(logging.INFO)):
            yield options
    except Exception as error:  # The hub client and the weight readers share no base class.
        cause = str(error).partition("\n")[0]
        raise BondnerError(
            f"cannot load the encoder {encoder!r}: {cause}\n"
            "Give the name of a Hugging Face encoder, or a folder that holds one."
        ) from error
