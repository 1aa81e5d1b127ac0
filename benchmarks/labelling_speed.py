"""Labelling speed beside bare spaCy and skweak, and how time and memory grow."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pipelines
from benchmarks import synthetic
from benchmarks.common import BONDNER, Cost, measured, publish
from gazetteers.sources.builtin import builtin_path

BARE_SPACY = """
import sys, spacy
nlp = spacy.load("en_core_web_sm", enable=["tok2vec", "tagger"])
for doc in nlp.pipe(open(sys.argv[1], encoding="utf-8")):
    pass
"""
# skweak's annotator reads the parse, to keep from labelling a part of a compound name.
SKWEAK = """
import sys, spacy
from skweak.gazetteers import GazetteerAnnotator, Trie
tries = {}
for row in list(open(sys.argv[2], encoding="utf-8"))[1:]:
    name, label = row.split("\\t")[:2]
    tries.setdefault(label, Trie()).add(name.split())
nlp = spacy.load("en_core_web_sm", disable=["ner", "lemmatizer"])
for doc in GazetteerAnnotator("names", tries).pipe(nlp.pipe(open(sys.argv[1], encoding="utf-8"))):
    pass
"""


def label(text: Path, output: str, *options: object) -> Cost:
    return measured(
        *BONDNER, "label", text, "-o", text.with_name(output), "--guesser", "off", *options
    )


def peers(text: Path, words: int, skweak_python: str | None) -> None:
    synthetic.write_text(text, words, words)
    names = text.with_name("names.tsv")
    pipelines.export_gazetteer(builtin_path(), names)
    costs = {
        "Bare spaCy, tokenising and tagging": measured(sys.executable, "-c", BARE_SPACY, text),
        "`--jobs 1`": label(text, "one.conll", "--jobs", 1),
        "`--jobs 2`": label(text, "two.conll", "--jobs", 2),
        "`--jobs 1 --candidates shape`": label(
            text, "s.conll", "--jobs", 1, "--candidates", "shape"
        ),
    }
    if text.with_name("one.conll").read_bytes() != text.with_name("two.conll").read_bytes():
        raise SystemExit("--jobs changed the labels")
    if skweak_python:
        costs["skweak's gazetteer annotator"] = measured(skweak_python, "-c", SKWEAK, text, names)
    base = costs["`--jobs 1`"].seconds
    rows = [[n, f"{words / c.seconds:,.0f}", f"{base / c.seconds:.2f}"] for n, c in costs.items()]
    publish(
        "speed.md", "labelling", [f"{words:,} words", "Words a second", "Against `--jobs 1`"], rows
    )


def growth(text: Path, candidates: str) -> None:
    rows = []
    for words in (1_000_000, 10_000_000):
        synthetic.write_text(text, words, words)
        cost = label(text, "labels.conll", "--candidates", candidates)
        rows.append([f"{words:,}", f"{cost.seconds:.0f} s", f"{cost.megabytes:.0f} MB"])
    publish(
        "speed.md", "growth", [f"Words, `--candidates {candidates}`", "Time", "Peak memory"], rows
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", choices=["peers", "growth"])
    parser.add_argument("--words", type=int, default=1_000_000)
    parser.add_argument("--skweak-python", help="a Python that has skweak and en_core_web_sm")
    parser.add_argument("--candidates", default="pos", help="for growth")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        if "peers" in arguments.tables:
            peers(Path(scratch, "text.txt"), arguments.words, arguments.skweak_python)
        if "growth" in arguments.tables:
            growth(Path(scratch, "text.txt"), arguments.candidates)
