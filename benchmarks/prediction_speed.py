"""Prediction with the int8 ONNX export, beside the full model and `transformers.pipeline`."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pipelines
from benchmarks.common import BONDNER, measured, percentages, publish
from corpora import read_labels
from ner import export_onnx

PIPELINE = """
import sys, corpora, transformers
transformers.logging.disable_progress_bar()
tagger = transformers.pipeline("ner", sys.argv[1], aggregation_strategy="simple", device="cpu")
tagger([sentence.text for sentence in corpora.read_corpus(sys.argv[2])])
"""


def main(model: Path, gold: Path, folder: Path) -> None:
    words = sum(len(sentence.tokens) for sentence in read_labels(gold))
    base = measured(sys.executable, "-c", PIPELINE, model, gold).seconds
    rows = [["`transformers.pipeline`", f"{words / base:,.0f}", "1.0", ""]]
    for name, path in {
        "`predict`": model,
        "`predict`, int8": export_onnx(model, folder / "onnx"),
    }.items():
        found = folder / "found.conll"
        seconds = measured(*BONDNER, "predict", path, gold, "-o", found, "--device", "cpu").seconds
        f1 = percentages(pipelines.evaluate(gold, found))["f1"]
        rows.append([name, f"{words / seconds:,.0f}", f"{base / seconds:.1f}", f1])
    publish(
        "speed.md",
        "prediction",
        [f"{words:,} words", "Words a second", "Times as fast", "F1"],
        rows,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("gold", type=Path, help="a CoNLL file")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        main(arguments.model.resolve(), arguments.gold.resolve(), Path(scratch))
