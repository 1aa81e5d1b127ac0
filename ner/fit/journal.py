"""The run's log: a JSON line for each event, also kept in checkpoints."""

import json
from pathlib import Path
from typing import Any


class Journal:
    """Starts from a checkpoint's events, so that steps done twice are logged once."""

    def __init__(self, path: Path | None, events: list[dict[str, Any]]) -> None:
        self._path = path
        self._events = events
        if path:
            path.write_text("".join(json.dumps(event) + "\n" for event in events), "utf-8")

    def note(self, event: str, step: int, **values: object) -> None:
        self._events.append({"event": event, "step": step, **values})
        if self._path:
            with self._path.open("a", encoding="utf-8") as file:
                file.write(json.dumps(self._events[-1]) + "\n")
