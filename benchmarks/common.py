"""What the benchmarks share: running commands, and keeping figures in the docs."""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from corpora.io.output import text_output

ROOT = Path(__file__).parent.parent
BONDNER = [sys.executable, "-m", "bondner", "--quiet"]
WORK = ROOT / "out" / "benchmarks"
CONLL_WITH_TEAMS = ROOT / "benchmarks" / "conll-teams.toml"


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    """The peak memory of the largest process."""


def measured(*command: object) -> Cost:
    """Run a command in a process of its own, so that its start-up counts."""
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), cwd=ROOT)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def results(name: str) -> dict[str, Any]:
    path = ROOT / "benchmarks" / "results" / f"{name}.json"
    return json.loads(path.read_text("utf-8")) if path.exists() else {}


def record(name: str, key: str, figures: dict[str, Any]) -> None:
    rows = sorted({**results(name), key: figures}.items())
    with text_output(ROOT / "benchmarks" / "results" / f"{name}.json") as out:
        lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in rows)
        out.write("{\n" + ",\n".join(lines) + "\n}\n")


def percentages(scores: Any) -> dict[str, float]:
    return {name: round(100 * getattr(scores, name), 1) for name in ("f1", "precision", "recall")}


def publish(page: str, table: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table, and put it between its markers in a page of the docs."""
    lines = [header, ["---"] * len(header), *rows]
    text = "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)
    print(text)
    path = ROOT / "docs" / page
    pattern = re.compile(rf"(<!-- {table} -->\n).*?(<!-- end -->)", re.DOTALL)
    content, found = pattern.subn(lambda m: m[1] + text + m[2], path.read_text("utf-8"))
    if not found:
        raise SystemExit(f"{path} has no table marked {table!r}")
    with text_output(path) as out:
        out.write(content)
