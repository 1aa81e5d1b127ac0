"""Prediction with full, int8 and distilled models, beside `transformers.pipeline` and spaCy."""

import argparse
import sys
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import bondner
from benchmarks.common import BONDNER, measured, publish

WORDS = 100_000
PIPELINE = """
import sys, transformers
transformers.logging.disable_progress_bar()
tagger = transformers.pipeline("ner", sys.argv[1], aggregation_strategy="simple", device="cpu")
tagger(sorted(open(sys.argv[2], encoding="utf-8"), key=len), batch_size=32)
"""
SPACY = """
import sys, spacy
nlp = spacy.load("en_core_web_sm", enable=["ner"])
for doc in nlp.pipe(open(sys.argv[1], encoding="utf-8")):
    pass
"""


def main(model: Path, student: Path, corpus: Path, folder: Path) -> None:
    text, words = folder / "text.txt", 0
    with text.open("w", encoding="utf-8") as out:
        for sentence in cycle(bondner.read_corpus(corpus)):
            out.write(f"{sentence.text}\n")
            if (words := words + len(sentence.tokens)) >= WORDS:
                break

    def predict(path: Path) -> list[object]:
        return [*BONDNER, "predict", path, text, "-o", folder / "found.conll", "--device", "cpu"]

    commands = {
        "`transformers.pipeline`": [sys.executable, "-c", PIPELINE, model, text],
        "`predict`, int8": predict(bondner.export_onnx(model, folder / "full")),
        "`predict`, distilled and int8": predict(bondner.export_onnx(student, folder / "small")),
        "spaCy's `en_core_web_sm`, on one core": [sys.executable, "-c", SPACY, text],
    }
    seconds = {name: measured(*command).seconds for name, command in commands.items()}
    base = seconds["`transformers.pipeline`"]
    rows = [[name, f"{words / own:,.0f}", f"{base / own:.1f}"] for name, own in seconds.items()]
    publish("speed.md", "prediction", [f"{words:,} words", "Words a second", "Times as fast"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("student", type=Path)
    parser.add_argument("corpus", type=Path, help="a CoNLL file")
    chosen = parser.parse_args()
    with TemporaryDirectory() as scratch:
        main(chosen.model.resolve(), chosen.student.resolve(), chosen.corpus, Path(scratch))
