"""From raw words to a tagger with `bondner run`, scored beside its own labels."""

import argparse
from pathlib import Path

from msgspec.structs import replace

import bondner
from benchmarks.common import WORK, percentages, publish, record, results
from benchmarks.tasks import TASKS


def measure(name: str, data: Path, split: str) -> None:
    task, work = TASKS[name], WORK / "runs" / name
    truth, corpus = task.sentences(data), WORK / f"{name}.conll"
    bondner.write_labels([replace(s, spans=()) for s in truth], corpus, force=True)
    model = bondner.run(corpus, work, task.options(data), force=True, allow_empty_types=True)
    labels = bondner.read_labels(work / "labels.jsonl")
    figures = {
        "labels": percentages(task.score(truth, labels)),
        "tagger": task.score_model(model, task.file(data, split)),
    }
    print(name, split, figures, flush=True)
    if split == "test":
        record("end_to_end", name, figures)


def write_table() -> None:
    measured = results("end_to_end")
    rows = [
        [name, " + ".join(task.sources), r["labels"]["f1"], *r["tagger"].values()]
        for name, task in TASKS.items()
        if (r := measured.get(name))
    ]
    header = ["Task", "Sources", "Labels' F1", "Tagger's F1", "Precision", "Recall"]
    publish("quality.md", "end to end", header, rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", help=f"any of {', '.join(TASKS)}")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    arguments = parser.parse_args()
    for task_name in arguments.tasks:
        measure(task_name, arguments.data, arguments.split)
    write_table()
