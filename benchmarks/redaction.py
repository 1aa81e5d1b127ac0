"""How much of the personal data `redact` removes, beside Presidio if that is installed."""

import argparse
import json
import re
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import bondner
from benchmarks.common import WORK, publish
from bondner import Sentence


def kept_characters(text: str, clean: str) -> set[int]:
    """Find the places in a text that its redacted copy still has."""
    pieces = re.split(r"\[[A-Z_]+\]", clean)
    found = re.fullmatch(".+?".join(f"({re.escape(piece)})" for piece in pieces), text)
    return {at for group in range(len(pieces)) for at in range(*found.span(group + 1))}


def shares(truth: list[Sentence], kept: Iterator[set[int]]) -> list[str]:
    """Give the shares removed of the entities' characters and of the others, without spaces."""
    counts = {(is_entity, is_kept): 0 for is_entity in (True, False) for is_kept in (True, False)}
    for sentence, left in zip(truth, kept, strict=True):
        inside = {at for span in sentence.spans for at in range(*sentence.characters(span))}
        for at, character in enumerate(sentence.text):
            counts[at in inside, at in left] += not character.isspace()
    return [f"{counts[e, False] / (counts[e, False] + counts[e, True]):.1%}" for e in (True, False)]


def by_bondner(model: Path, truth: list[Sentence]) -> Iterator[set[int]]:
    corpus, clean = WORK / "to-redact.jsonl", WORK / "redacted.jsonl"
    corpus.write_text("".join(json.dumps({"text": s.text}) + "\n" for s in truth), "utf-8")
    bondner.redact(model, corpus, clean, force=True)
    for sentence, line in zip(truth, clean.read_text("utf-8").splitlines(), strict=True):
        yield kept_characters(sentence.text, json.loads(line)["text"])


def by_presidio(truth: list[Sentence]) -> Iterator[set[int]]:
    """With all its recognisers, organisations included, and spaCy's small model."""
    from presidio_analyzer import AnalyzerEngine
    from presidio_analyzer.nlp_engine import NerModelConfiguration, SpacyNlpEngine

    models = [{"lang_code": "en", "model_name": "en_core_web_sm"}]
    engine = SpacyNlpEngine(models, NerModelConfiguration(labels_to_ignore=[]))
    analyser = AnalyzerEngine(nlp_engine=engine)
    for sentence in truth:
        found = analyser.analyze(sentence.text, "en")
        yield set(range(len(sentence.text))) - {at for e in found for at in range(e.start, e.end)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", type=Path, default=WORK / "runs" / "personal")
    chosen = parser.parse_args()
    gold = list(bondner.read_labels(chosen.data / "benchmarks" / "personal" / "test.conll"))
    rows = [["`redact`", *shares(gold, by_bondner(chosen.model, gold))]]
    if find_spec("presidio_analyzer"):
        rows.append(["Presidio", *shares(gold, by_presidio(gold))])
    publish("deploying.md", "redaction", ["Characters removed", "Of entities", "Of the rest"], rows)
