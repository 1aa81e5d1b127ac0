"""A studio's runs. Each is a folder with copies of its inputs, made by an ordinary command."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import msgspec
import tomlkit
from msgspec import Struct

from corpora import BondnerError
from corpora.io import binary_output
from ner import TrainingConfig
from ner.model import LOG_FILE, Estimate, is_finished
from pipelines.studio.corrections import sentence_keys
from pipelines.studio.project import (
    DECISIONS_FILE,
    GOLD_FILE,
    INPUT_FILES,
    TYPES_FILE,
    Project,
    arguments_of,
    as_typed,
    content_of,
)

_RECORD, _OUTPUT, _CONFIG = "studio.json", "log.txt", "config.toml"
_LEAST_STEPS, _MOST_STEPS = 20, 200


class Record(Struct):
    """A run's `studio.json`. `score` is on the held-out corrections whose hash is `scored_on`."""

    arguments: list[str]
    directory: str
    started: str
    corrections: int
    continues: int | None = None
    score: Estimate | None = None
    scored_on: str = ""
    format_version: int = 1


class Start(Struct):
    """By default, a run continues from the last if only the corrected sentences have changed."""

    afresh: bool = False
    resume: int | None = None


class Runs:
    def __init__(self, project: Project) -> None:
        self._project, self._folder = project, project.folder / "runs"
        self._process: subprocess.Popen[bytes] | None = None
        self._running = 0

    @property
    def is_training(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def numbers(self) -> list[int]:
        return sorted(
            int(f.parent.name)
            for f in self._folder.glob(f"*/{_RECORD}")
            if f.parent.name.isdecimal()
        )

    def finished(self) -> list[int]:
        return [number for number in self.numbers() if is_finished(self.folder(number) / "model")]

    def folder(self, number: int) -> Path:
        return self._folder / str(number)

    def record(self, number: int) -> Record:
        return msgspec.json.decode((self.folder(number) / _RECORD).read_bytes(), type=Record)

    def save(self, number: int, record: Record) -> None:
        with binary_output(self.folder(number) / _RECORD) as out:
            out.write(msgspec.json.format(msgspec.json.encode(record)))

    def continuable(self) -> int | None:
        """Give the last finished run, if only the corrected sentences have changed since."""
        for number in self.finished()[-1:]:
            pairs = (
                [content_of(f / name) for f in (self._project.folder, self.folder(number))]
                for name in INPUT_FILES
            )
            same = {
                name: ours == theirs
                for name, (ours, theirs) in zip(INPUT_FILES, pairs, strict=True)
            }
            has_gold = bool(content_of(self._project.folder / GOLD_FILE).strip())
            if same[TYPES_FILE] and same[DECISIONS_FILE] and has_gold and not same[GOLD_FILE]:
                return number
        return None

    def start(self, start: Start) -> dict[str, int]:
        if self.is_training:
            raise BondnerError(f"run {self._running} is still training")
        number = start.resume or self._prepare(None if start.afresh else self.continuable())
        record = self.record(number)
        with open(self.folder(number) / _OUTPUT, "ab") as output:
            command = [sys.executable, "-m", "bondner", *record.arguments]
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd=record.directory,
            )
        self._running = number
        return {"run": number}

    def stop(self) -> None:
        """The run keeps its checkpoint, and can be resumed."""
        if self._process:
            self._process.terminate()
            try:
                self._process.wait(10)
            except subprocess.TimeoutExpired:
                self._process.kill()

    def shown(self, number: int) -> dict[str, Any]:
        folder, record = self.folder(number), self.record(number)
        state = "finished" if is_finished(folder / "model") else "stopped"
        state = "training" if self.is_training and number == self._running else state
        said = content_of(folder / _OUTPUT)[-2_000:].decode(errors="replace").strip().splitlines()
        return {
            "number": number,
            "state": state,
            "command": as_typed(record.arguments),
            "model": str(folder / "model"),
            "said": said[-1] if said and state != "finished" else "",
            "progress": _progress(folder / "model" / LOG_FILE) if state == "training" else None,
            **{
                key: getattr(record, key)
                for key in ("started", "corrections", "continues", "score")
            },
        }

    def _prepare(self, parent: int | None) -> int:
        project = self._project
        project.label_options()  # A faulty type file must not cost a run.
        corrections = len(sentence_keys(project.folder / GOLD_FILE))
        taken = (int(one.name) for one in self._folder.glob("*") if one.name.isdecimal())
        folder = self.folder(number := max(taken, default=0) + 1)
        folder.mkdir(parents=True)
        for name in (name for name in INPUT_FILES if (project.folder / name).exists()):
            (folder / name).write_bytes(content_of(project.folder / name))
        for file in _term_lists_beside(project):
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_bytes(content_of(project.folder / file))
        flags: dict[str, object] = {}
        if settings := _changed(project.config.as_json(), TrainingConfig().as_json()):
            (folder / _CONFIG).write_text(tomlkit.dumps(settings), "utf-8")
            flags["config"] = folder / _CONFIG
        if parent:
            flags |= {
                "gold": folder / GOLD_FILE,
                "encoder": self.folder(parent) / "model",
                "max-steps": min(_LEAST_STEPS + corrections // 2, _MOST_STEPS),
                "device": project.device != "auto" and project.device,
                "resume": True,
                "output": folder / "model",
            }
        opening = ["train"] if parent else project.command("run", folder, folder)
        started = time.strftime("%Y-%m-%d %H:%M")
        self.save(
            number,
            Record([*opening, *arguments_of(flags)], os.getcwd(), started, corrections, parent),
        )
        return number


def _term_lists_beside(project: Project) -> list[Path]:
    """Lists are named from the type file's folder, so a copy of that file needs copies of them."""
    types = project.label_options().types
    lists = (Path(file) for kind in (types.types.values() if types else ()) for file in kind.terms)
    inside = (file.relative_to(project.folder) for file in lists if project.folder in file.parents)
    return [file for file in inside if ".." not in file.parts]


def _changed(settings: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _changed(value, defaults[key]) if isinstance(value, dict) else value
        for key, value in settings.items()
        if value != defaults[key]
    }


def _progress(log: Path) -> tuple[int, int] | None:
    """Give the steps taken and planned, once training has begun."""
    lines = content_of(log).split(b"\n")[:-1]
    if not lines or not (planned := json.loads(lines[0]).get("planned")):
        return None
    return min(json.loads(lines[-1])["step"], planned), planned
