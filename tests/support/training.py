"""What a run left in its model folder."""

import json
from pathlib import Path


def events(model, kind):
    lines = map(json.loads, (Path(model) / "training.jsonl").read_text().splitlines())
    return [line for line in lines if line["event"] == kind]


def weights(model):
    return (Path(model) / "model.safetensors").read_bytes()
