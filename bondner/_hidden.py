"""Our packages have common names, which a user's own files may take. Importing this checks."""

from importlib.util import find_spec
from pathlib import Path

for _name in ("corpora", "gazetteers", "kbmatch", "ner", "pipelines", "values"):
    _spec, _ours = find_spec(_name), Path(__file__).resolve().parents[1] / _name
    if _spec and _spec.origin and Path(_spec.origin).resolve().parent != _ours:
        _theirs = Path(_spec.origin)
        raise ImportError(
            f"{_theirs.parent if _theirs.stem == '__init__' else _theirs} hides bondner's own "
            f"package {_name!r}. Rename it, or keep its folder off the path with `python -P`",
            name=_name,
        )
