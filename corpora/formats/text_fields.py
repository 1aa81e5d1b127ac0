"""Which of a record's fields hold its text."""

from typing import Any

from corpora.formats.delimited import TEXT_COLUMNS
from corpora.formats.source import Source


def text_keys(fields: dict[str, Any], source: Source) -> list[str]:
    """Give the chosen keys as the record spells them, or else the likeliest one."""
    spelt = {key.strip().lower(): key for key in reversed(fields)}
    chosen = [spelt.get(name.strip().lower(), name) for name in source.options.text_columns]
    # Of two label files that are compared, only one may have that key.
    if chosen and (not source.wants_labels or chosen[0] in fields):
        return chosen
    usual = [spelt[name] for name in TEXT_COLUMNS if name in spelt]
    usual = usual[:1] if "text" in spelt else [key for key in usual if isinstance(fields[key], str)]
    return usual[:1]


def has_text(fields: dict[str, Any], source: Source) -> bool:
    keys = text_keys(fields, source)
    return bool(keys) and all(key in fields for key in keys)


def field_cut_by(spans: Any, fields: dict[str, Any]) -> list[str]:
    """Give the keys whose text has each span's own text at that span's offsets."""
    quoting = (
        [s for s in spans if isinstance(s, dict) and "text" in s] if isinstance(spans, list) else []
    )
    edges = [(span.get("start"), span.get("end"), span["text"]) for span in quoting]
    return [
        key
        for key, text in fields.items()
        if isinstance(text, str)
        and edges
        and all(
            isinstance(a, int) and isinstance(b, int) and text[a:b] == said for a, b, said in edges
        )
    ]
