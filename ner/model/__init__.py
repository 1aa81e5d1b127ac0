"""The encoder, its folder, and tagging with it. Only the folder is imported here."""

from ner.model.folder import (
    CHECKPOINT_FILE,
    LOG_FILE,
    ONNX_FILE,
    find_model,
    guard_model_folder,
    is_finished,
    opening,
    read_manifest,
)
