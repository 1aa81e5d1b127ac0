"""Running an exported model with ONNX Runtime."""

from pathlib import Path

from corpora import BondnerError
from ner.data.windows import Padded
from ner.model.folder import ONNX_FILE
from ner.model.network import Batcher, Floats, Network

MISSING_EXTRA = "ONNX models need an extra: pip install 'bondner[onnx]'"
# A few rows of unlike lengths, as a server gets, are quicker in several small batches.
_MOST_PADDING = 8


def onnx_network(path: Path, device: str, threads: int | None) -> Network:
    try:
        import onnxruntime
    except ImportError:
        raise BondnerError(MISSING_EXTRA) from None
    if device not in ("auto", "cpu"):
        raise BondnerError(f"an int8 ONNX model runs on the CPU, not on {device}")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or 0
    runtime = onnxruntime.InferenceSession(
        path / ONNX_FILE, options, providers=["CPUExecutionProvider"]
    )

    def network(batch: Padded) -> Floats:
        inputs = {"input_ids": batch.ids, "attention_mask": batch.mask}
        logits: Floats = runtime.run(None, inputs)[0]
        return logits.reshape(-1, logits.shape[-1])[batch.heads]

    return Network(network, Batcher(most_padding=_MOST_PADDING))
