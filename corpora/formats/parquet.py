"""Parquet: each row is a record."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from corpora.formats.extras import through_library
from corpora.formats.records import to_record
from corpora.formats.source import Fit, Format, Source
from corpora.sentences import Record

_MAGIC = b"PAR1"
_ROWS_AT_ONCE = 1_000


def fit(source: Source) -> Fit:
    is_binary = source.opening[4:5] == b"\x15" or source.suffix in FORMAT.suffixes
    return Fit.YES if source.opening.startswith(_MAGIC) and is_binary else Fit.NO


def read(source: Source) -> Iterator[Record]:
    with through_library(source, "a Parquet file"):
        import pyarrow
        from pyarrow.parquet import ParquetFile

        is_plain = Path(source.path).is_file() and Path(source.path).suffix.lower() == source.suffix
        with ParquetFile(source.path if is_plain else source.whole()) as file:
            described = (file.schema_arrow.metadata or {}).get(b"huggingface", b"{}")
            source.tag_names = source.tag_names or dict(
                enumerate(_class_names(json.loads(described)))
            )
            schema = pyarrow.schema(
                field.with_type(_readable(field.type)) for field in file.schema_arrow
            )
            batches = (batch.cast(schema) for batch in file.iter_batches(_ROWS_AT_ONCE))
            rows = (row for batch in batches for row in batch.to_pylist())
            yield from filter(None, (to_record(row, source, n) for n, row in enumerate(rows, 1)))


def _readable(kind: Any) -> Any:
    """Python's own times have no nanoseconds, so such values become text."""
    import pyarrow

    if pyarrow.types.is_struct(kind):
        return pyarrow.struct(field.with_type(_readable(field.type)) for field in kind)
    if pyarrow.types.is_list(kind) or pyarrow.types.is_large_list(kind):
        return pyarrow.large_list(_readable(kind.value_type))
    if pyarrow.types.is_map(kind):
        return pyarrow.map_(_readable(kind.key_type), _readable(kind.item_type))
    return pyarrow.string() if getattr(kind, "unit", None) == "ns" else kind


def _class_names(described: Any) -> list[str]:
    """A Hugging Face data set says what its numbered tags stand for."""
    features = described.get("info", {}).get("features", {})
    tags = features.get("ner_tags") or features.get("tags") or {}
    inner = tags[0] if isinstance(tags, list) else tags.get("feature", {})
    return list(inner.get("names", ()))


FORMAT = Format("parquet", (".parquet", ".pq"), fit, read, has_labels=True, is_binary=True)
