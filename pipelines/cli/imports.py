"""A faster start: spaCy imports torch and sqlite-utils imports pandas, if only they can."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def hidden(module: str, *, unless: object = False) -> Iterator[None]:
    """Make a module seem absent, unless it is already imported or is needed after all."""
    if unless or module in sys.modules:
        yield
        return
    sys.modules[module] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        del sys.modules[module]
