"""Store one of everything with the code of a release. Run once for each, never again.

python -m tests.releases.make tests/releases/formatN
"""

import json
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import torch
from typer.main import get_command

import pipelines
from corpora import ReadOptions
from gazetteers import TypeSet, WikidataOptions, build_gazetteer
from kbmatch import LabelOptions
from ner import TrainingConfig, export_onnx
from pipelines.cli import app
from tests.support import facts, toy
from tests.support.servers import SparqlServer

TYPES = """exhaustive = true

[types.PER]
extends = "conll.PER"
terms = ["people.txt"]

[types.LOC]
description = "Towns"
instance_of = ["Q486972"]
terms = ["places.txt"]
heads = ["Bay"]
block = ["Marlow"]

[types.club]
instance_of = ["Q847017"]
patterns = ['FC \\d+']
teams = true
"""
CONFIG = """encoder = "encoder"
seed = 3

[stage1]
steps = 80

[stage2]
steps = 20
epsilon = 0.8
"""
NEWS = "Then Ada Quill left Oslo for Brindle and Zorbak.\n"


def stopped_at(step):
    """Interrupt training at a step, with a clock so slow that every step is saved."""
    steps, update = iter(range(step)), torch.optim.AdamW.step

    def counted(self, *arguments):
        if next(steps, None) is None:
            raise KeyboardInterrupt
        return update(self, *arguments)

    return patch.object(torch.optim.AdamW, "step", counted), patch("time.monotonic", lambda: 0.0)


def without_stack_traces(path):
    """Format 1's exporter noted the paths of the machine's own source files."""
    import onnx

    model = onnx.load(path)
    for node in model.graph.node:
        del node.metadata_props[:]
    onnx.save(model, path)


def flags(command, *words):
    if not hasattr(command, "commands"):
        yield " ".join(words), [f for own in command.params for f in own.opts if f[0] == "-"]
    for name, inner in getattr(command, "commands", {}).items():
        yield from flags(inner, *words, name)


def main():
    texts = {
        "types.toml": TYPES,
        "config.toml": CONFIG,
        "news.txt": NEWS,
        "people.txt": "\n".join(toy.PEOPLE) + "\n",
        "places.txt": "\n".join(toy.PLACES) + "\n",
        "corpus.txt": "".join(f"{sentence.text}\n" for sentence in toy.toy_sentences(60)),
        "flags.json": json.dumps(dict(flags(get_command(app)))) + "\n",
        "dump.nt": facts.n_triples(),
    }
    for name, text in texts.items():
        Path(name).write_text(text, "utf-8")
    toy.save_encoder(Path("encoder"))
    types, config = TypeSet.load("types.toml"), TrainingConfig.load("config.toml")
    build_gazetteer("gazetteer.db", ["dump.nt"], types)
    with SparqlServer(facts.n_triples()) as server:
        wikidata = WikidataOptions(server.url, "tests@example.org", Path("cache.db"))
        options = LabelOptions(sources=["wikidata"], wikidata=wikidata, candidates="shape")
        pipelines.label("news.txt", "labels.jsonl", options)
    os.remove("dump.nt")
    options = LabelOptions(sources=["PER=people.txt", "LOC=places.txt"], candidates="shape")
    pipelines.run("corpus.txt", "run", options, config, device="cpu", reading=ReadOptions())
    without_stack_traces(export_onnx("run/model", "onnx") / "model.onnx")
    interrupt, clock = stopped_at(90)
    with interrupt, clock:
        try:
            pipelines.run(
                "corpus.txt", "unfinished", options, config, device="cpu", reading=ReadOptions()
            )
        except KeyboardInterrupt:
            assert Path("unfinished/model/checkpoint.pt").exists()
    coca_on_its_defaults()


def coca_on_its_defaults():
    """The lengths of its stages are in no setting, only in the release."""
    config = TrainingConfig("coca", "encoder")
    whole = pipelines.train("run/labels.jsonl", "whole", config, device="cpu")
    (whole / "model.safetensors").rename("coca.safetensors")
    shutil.rmtree(whole)
    interrupt, clock = stopped_at(130)
    with interrupt, clock, suppress(KeyboardInterrupt):
        pipelines.train("run/labels.jsonl", "coca", config, device="cpu")


if __name__ == "__main__":
    torch.set_num_threads(1)
    os.chdir(sys.argv[1])
    main()
