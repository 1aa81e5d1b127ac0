"""The speed and memory of building a gazetteer, and of using a large one."""

import argparse
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import synthetic
from benchmarks.common import BONDNER, measured, publish

BARE_LOOP = """
import gzip, json, sys
for line in gzip.open(sys.argv[1]):
    if len(line) > 2:
        json.loads(line.rstrip(b",\\n"))
"""
OPEN = "import sys, gazetteers; assert gazetteers.Gazetteer(sys.argv[1]).lookup(sys.argv[2])"


def dumps(folder: Path, entities: int) -> None:
    rows, dump, built = [], folder / "dump.json.gz", folder / "dump.db"
    for count in (entities, 10 * entities):
        size = synthetic.write_dump(dump, synthetic.full_size_lines(count))
        ours = measured(*BONDNER, "gazetteer", "build", built, "--from", dump, "--types", "conll")
        bare = measured(sys.executable, "-c", BARE_LOOP, dump)
        sizes = [
            f"{count:,}",
            f"{size / 1e9:.1f} GB",
            f"{bare.seconds:.1f} s",
            f"{ours.seconds:.1f} s",
        ]
        ratio, disk = f"{bare.seconds / ours.seconds:.1f}", f"{built.stat().st_size / 1e6:.0f} MB"
        rows.append([*sizes, ratio, f"{ours.megabytes:.0f} MB", disk])
    header = ["Entities", "JSON", "Bare loop", "Build", "Times as fast", "Peak memory", "Gazetteer"]
    publish("speed.md", "dumps", header, rows)


def large(folder: Path, names: int) -> None:
    dump, built, text = folder / "names.json.gz", folder / "names.db", folder / "text.txt"
    entities = map(synthetic.small_entity, range(names // 2))
    synthetic.write_dump(dump, (json.dumps(entity).encode() for entity in entities))
    synthetic.write_text(text, 100_000, names)
    costs = {
        "Build": measured(*BONDNER, "gazetteer", "build", built, "--from", dump),
        "Start Python, open it and look a name up": measured(
            sys.executable, "-c", OPEN, built, synthetic.name(0)
        ),
        "Label 100,000 words, `--jobs 1`": measured(
            *BONDNER,
            "label",
            text,
            "--kb",
            built,
            "--guesser",
            "off",
            "--jobs",
            1,
            "-o",
            folder / "labels.jsonl",
        ),
    }
    rows = [[task, f"{c.seconds:.2f} s", f"{c.megabytes:.0f} MB"] for task, c in costs.items()]
    title = f"{names:,} names, {built.stat().st_size / 1e6:.0f} MB"
    publish("speed.md", "large gazetteer", [title, "Time", "Peak memory"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", choices=["dumps", "large"])
    parser.add_argument("--entities", type=int, default=30_000)
    parser.add_argument("--names", type=int, default=5_000_000)
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        if "dumps" in arguments.tables:
            dumps(Path(scratch), arguments.entities)
        if "large" in arguments.tables:
            large(Path(scratch), arguments.names)
