"""An int8 ONNX copy of a model, for fast prediction on the CPU."""

import logging
import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch

from corpora import BondnerError
from corpora.io import StrPath, scratch_folder
from ner.model import folder
from ner.model.encoder import load_trained
from ner.model.onnx_runtime import MISSING_EXTRA
from ner.model.publishing import publishing, writing_model
from ner.model.smoothing import smooth

_COPIED = ("config.json", "tokenizer.json", "tokenizer_config.json")


def export_onnx(model: StrPath, output: StrPath, *, force: bool = False) -> Path:
    """Write an int8 copy of a model, which runs without torch, and give its folder.

    Args:
        model: The trained model.
        output: The folder to write.
        force: Replace a finished model.
    """
    if not find_spec("onnxruntime"):
        raise BondnerError(MISSING_EXTRA)
    source, target = folder.find_model(model), Path(output)
    if source.resolve() == target.resolve():
        raise BondnerError(f"{target} is the model itself; choose another folder")
    if (source / folder.ONNX_FILE).exists():
        raise BondnerError(f"{source} is already an ONNX export")
    with writing_model(target, force=force):
        _export(source, target)
    return target


def _export(source: Path, target: Path) -> None:
    from onnxruntime.quantization import quantize_dynamic

    manifest = folder.read_manifest(source)
    with folder.opening(source):
        network = load_trained(source, "cpu")
    smooth(network)
    with publishing(target, manifest) as staging, scratch_folder() as scratch, _hushed():
        full = scratch / "full.onnx"
        ids = torch.ones(2, 8, dtype=torch.long)
        mask = torch.tensor([[1] * 8, [1] * 5 + [0] * 3])
        axes = {0: "sentences", 1: "subwords"}
        torch.onnx.export(
            network,
            (),
            full,
            kwargs={"input_ids": ids, "attention_mask": mask},
            input_names=["input_ids", "attention_mask"],
            output_names=["logits"],
            dynamic_shapes={"input_ids": axes, "attention_mask": axes},
            verbose=False,
        )
        # Seven-bit weights: eight overflow on processors without VNNI.
        quantize_dynamic(
            full,
            staging / folder.ONNX_FILE,
            op_types_to_quantize=["MatMul", "Gather"],
            per_channel=True,
            reduce_range=True,
        )
        _drop_stack_traces(staging / folder.ONNX_FILE)
        for name in _COPIED:
            shutil.copyfile(source / name, staging / name)


def _drop_stack_traces(path: Path) -> None:
    """The exporter notes on each node the source files of this machine."""
    import onnx

    model = onnx.load(path)
    graph = model.graph
    parts: list[Any] = [model, graph, *graph.node, *graph.initializer, *graph.value_info]
    for part in parts:
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
    onnx.save(model, path)


@contextmanager
def _hushed() -> Iterator[None]:
    """The exporter and the quantiser give advice that is meant for their programmers."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
