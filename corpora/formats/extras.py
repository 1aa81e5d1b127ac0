"""Formats that a library reads, which not every user installs."""

from collections.abc import Iterator
from contextlib import contextmanager

from corpora.formats.source import Source
from corpora.runtime.errors import BondnerError


@contextmanager
def through_library(source: Source, kind: str) -> Iterator[None]:
    try:
        yield
    except ImportError:
        cause = f"{kind} needs an extra: pip install 'bondner[documents]'"
        raise source.error(None, cause) from None
    except (BondnerError, MemoryError):
        raise
    except Exception as error:  # These libraries raise errors of many kinds.
        cause = str(error).partition("\n")[0][:200] or type(error).__name__
        raise source.error(None, f"cannot be read as {kind} ({cause})") from None
