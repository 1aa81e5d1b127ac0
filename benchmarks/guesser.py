"""What the guesser costs."""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks import synthetic
from benchmarks.common import BONDNER, measured, publish
from benchmarks.tasks import TASKS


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
    parser.add_argument("--data", type=Path, required=True)
    cost(parser.parse_args().data)
