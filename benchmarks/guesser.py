"""What each part of the guesser adds to the labels of a dev set, and what it costs."""

import argparse
import os
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import bondner
from benchmarks import synthetic
from benchmarks.common import BONDNER, WORK, measured, percentages, publish, record, results
from benchmarks.end_to_end import TASKS
from bondner import GuesserOptions

BELIEFS = "kbmatch.guess.beliefs"
WITHOUT = {
    "Nothing": nullcontext(),
    "Its borders": patch("kbmatch.guess.joins.Joiner.study", lambda *_: 0),
    "Candidates in lower case": patch.multiple(
        "kbmatch.guess.guesser", noun_phrases=lambda *_: [], word_runs=lambda *_: []
    ),
    "The meaning of the model's own answers": patch(f"{BELIEFS}._MEANT", 0),
    "Rivals": patch("kbmatch.guess.guesser.rival_cues", lambda *_: []),
    "Phrases that look alike": patch(f"{BELIEFS}._ALIKE", 0),
    "Neighbours in lists": patch(f"{BELIEFS}._NEIGHBOURS", 0),
}


def parts(name: str, data: Path) -> None:
    task, labels = TASKS[name], WORK / "guesser" / f"{name}.jsonl"
    dev, figures = list(bondner.read_labels(task.file(data, "dev"))), {}
    for part, change in {**WITHOUT, "The whole guesser": nullcontext()}.items():
        guesser = GuesserOptions("auto" if part in WITHOUT else "off")
        with change:
            bondner.label(task.corpus(data), labels, task.options(data), guesser=guesser)
        found = list(bondner.read_labels(labels))[-len(dev) :]
        figures[part] = percentages(task.score(dev, found))["f1"]
    record("guesser", name, figures)


def cost(data: Path) -> None:
    """Each run starts with no answer cached."""
    music, rows = TASKS["music"], []
    options = ["--types", data / "types" / "music.toml", "--guesser", "auto"]
    options += [part for source in music.options(data).sources for part in ("--kb", source)]
    with TemporaryDirectory() as scratch:
        synthetic.write_text(text := Path(scratch, "text.txt"), 1_000_000, 1_000_000)
        for name, corpus in {"music": music.corpus(data), "A million words": [text]}.items():
            with patch.dict(os.environ, BONDNER_CACHE_DIR=str(Path(scratch, name))):
                spent = measured(*BONDNER, "label", *corpus, *options, "-o", f"{scratch}/l.jsonl")
            rows.append([name, f"{spent.seconds / 60:.1f}", f"{spent.megabytes:,.0f} MB"])
    publish("speed.md", "guesser", ["Corpus", "Minutes", "Peak memory"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["parts", "cost"])
    parser.add_argument("tasks", nargs="*", help=f"any of {', '.join(TASKS)}")
    parser.add_argument("--data", type=Path, required=True)
    arguments = parser.parse_args()
    if arguments.table == "cost":
        cost(arguments.data)
    else:
        for task_name in arguments.tasks:
            parts(task_name, arguments.data)
        known = results("guesser")
        table = [[p, *(own[p] for own in known.values())] for p in next(iter(known.values()))]
        publish("quality.md", "guesser parts", ["Without", *known], table)
