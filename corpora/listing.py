"""The files that some paths name. Whatever a folder holds besides is counted."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from corpora.formats.tag_names import TAG_TABLE
from corpora.io.streams import STANDARD_INPUT, StrPath
from corpora.outputs.receipts import BOOKKEEPING, receipt_for
from corpora.runtime.errors import input_error, log

Paths = StrPath | Iterable[StrPath]

_BRAT_SETTINGS = ("annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf")
_SETTINGS = {TAG_TABLE, "Thumbs.db", "desktop.ini", *_BRAT_SETTINGS}
_FORMAT_1_MARK = ".bondner-output"


def path_list(paths: Paths) -> list[StrPath]:
    return list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]


def corpus_files(paths: Paths) -> list[StrPath]:
    """List the files that `paths` name. A folder gives its files at any depth, sorted."""
    files: list[StrPath] = []
    for path in path_list(paths):
        if Path(path).is_dir():
            files += _files_in(Path(path))
        elif str(path) == STANDARD_INPUT or Path(path).exists():
            files.append(path)
        else:
            raise input_error(path, None, "no such file or folder")
    return files


def _files_in(folder: Path) -> list[Path]:
    by_reason = defaultdict[str | None, list[Path]](list)
    for path, reason in _walk(folder, {folder.resolve()}):
        by_reason[reason].append(path)
    files = by_reason.pop(None, [])
    for reason, skipped in by_reason.items():
        log.warning("%s: skipping %d %s, such as %s.", folder, len(skipped), reason, skipped[0])
    if not files:
        raise input_error(folder, None, "the folder holds no files")
    return files


def _walk(folder: Path, visited: set[Path]) -> Iterator[tuple[Path, str | None]]:
    """Give each entry with the reason to skip it, if any. Links are followed."""
    for path in sorted(folder.iterdir()):
        if path.name == BOOKKEEPING or path.name.endswith(_FORMAT_1_MARK):
            continue
        if path.name.startswith((".", "__MACOSX", "~$")) or path.name in _SETTINGS:
            yield path, "hidden or settings files"
        elif _is_hidden_output(path):
            yield path, "of bondner's own outputs"
        elif path.is_file():
            yield path, None
        elif not path.is_dir():
            yield path, "broken links or special files"
        elif path.resolve() in visited:
            yield path, "links to folders that are read already"
        else:
            visited.add(path.resolve())
            yield from _walk(path, visited)


def _is_hidden_output(path: Path) -> bool:
    if receipt := receipt_for(path):
        return receipt.hidden
    # Format 1 marked a name, even if it then wrote nothing. Its folders can be told by their logs.
    is_marked = path.with_name(f".{path.name[:200]}{_FORMAT_1_MARK}").exists()
    logs = ("run.json", "bondner.json", "training.jsonl")
    return is_marked and (path.is_file() or any((path / name).exists() for name in logs))
