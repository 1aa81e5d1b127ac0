"""What the two dump parsers share."""

from gazetteers.store.keys import MAX_NAME_CHARACTERS, name_key, tidy
from gazetteers.store.rows import Name, NameKind, Rows

NAME_PROPERTIES = {1813: NameKind.SHORT_NAME, 1549: NameKind.DEMONYM}
REDIRECT = 0
"""The property under which a redirect is staged."""


class BadLineError(Exception):
    """Carries the line's index within its block, and the cause."""


def add_name(rows: Rows, item: int, text: str, kind: NameKind) -> None:
    """No text has a name that is over the limit, so one such is not worth a failed build."""
    if len(text) <= MAX_NAME_CHARACTERS and (name := tidy(text)):
        rows.names.append(Name(name_key(name), name, item, int(kind)))
