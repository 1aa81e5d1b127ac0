"""How good the Q-ids are, against AIDA's links for CoNLL03's people, places and organisations."""

import argparse
import csv
from collections import Counter
from pathlib import Path

import bondner
from benchmarks.common import WORK, percentages, publish, record, results
from benchmarks.tasks import TASKS
from bondner import Score

TYPES = ("PER", "ORG", "LOC")


def score(found: Path, data: Path, split: str) -> tuple[Score, Counter[tuple[str, ...]]]:
    """A Q-id on a name that AIDA does not link counts as wrong."""
    gold_file = TASKS["conll03"].file(data, split)
    with gold_file.with_suffix(".links.tsv").open(encoding="utf-8") as file:
        rows = list(csv.reader(file, delimiter="\t"))[1:]
    truth = enumerate(bondner.read_labels(gold_file))
    wanted = {(n, s.start, s.end) for n, own in truth for s in own.spans if s.label in TYPES}
    gold = {at: row[3] for row in rows if (at := tuple(map(int, row[:3]))) in wanted}
    predicted, wrong = 0, Counter[tuple[str, ...]]()
    for number, sentence in enumerate(bondner.read_labels(found)):
        for span in (span for span in sentence.spans if span.qid and span.label in TYPES):
            predicted += 1
            if (right := gold.get((number, span.start, span.end), "none")) != span.qid:
                wrong[sentence.text_of(span), span.label, span.qid, right] += 1
    return Score(predicted - wrong.total(), predicted, len(gold)), wrong


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, help="score `predict --kb`, not `label`")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--errors", type=int, default=0, help="show so many")
    chosen = parser.parse_args()
    options, dev = TASKS["conll03"].options(chosen.data), TASKS["conll03"].file(chosen.data, "dev")
    if chosen.model:
        bondner.predict(chosen.model, dev, WORK / "links.jsonl", linking=options)
    else:
        bondner.label(
            dev, WORK / "links.jsonl", options, guesser=bondner.GuesserOptions("off"), force=True
        )
    figures, errors = score(WORK / "links.jsonl", chosen.data, "dev")
    print(*errors.most_common(chosen.errors), sep="\n")
    unlinked = sum(count for (*_, right), count in errors.items() if right == "none")
    among_linked = round(100 * figures.correct / (figures.predicted - unlinked), 1)
    command = "`predict --kb`" if chosen.model else "`label`"
    record("links", command, percentages(figures) | {"among linked": among_linked})
    table = [
        [name, own["precision"], own["among linked"], own["recall"]]
        for name, own in results("links").items()
    ]
    publish(
        "quality.md",
        "links",
        ["Command", "Precision", "Precision where AIDA has a link", "Recall"],
        table,
    )
