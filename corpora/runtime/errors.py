"""Errors that a user can mend, and the logger that carries notes to them."""

import logging

log = logging.getLogger("bondner")


class BondnerError(Exception):
    """A mistake or fault that the message alone explains: no traceback is needed."""


def input_error(source: object, line: int | None, cause: str) -> BondnerError:
    """Build the error for bad input, naming its file, line and cause."""
    place = f"{source}, line {line}" if line else str(source)
    return BondnerError(f"{place}: {cause}")


def missing_extra(needer: str, extra: str) -> BondnerError:
    return BondnerError(f"{needer} needs an extra: pip install 'bondner[{extra}]'")


def quoted(value: object, width: int = 60) -> str:
    """Show a piece of the user's input in a message, escaped and short."""
    shown = repr(value)
    return shown if len(shown) <= width else shown[: width - 1] + "…"
