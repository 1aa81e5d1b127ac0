"""The encoder, its folder, and tagging with it. Only the folder is imported here."""

from ner.model.folder import (
    CHECKPOINT_FILE,
    LOG_FILE,
    ONNX_FILE,
    Estimate,
    Manifest,
    find_model,
    is_finished,
    opening,
    read_manifest,
    refuse_newer,
)
from ner.model.hub import hub_offline, revision_of
from ner.model.publishing import check_model_folder
