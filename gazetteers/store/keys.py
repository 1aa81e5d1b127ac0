"""The forms under which names are stored and compared."""

import re
import unicodedata

from corpora.text import plain

MAX_NAME_CHARACTERS = 1_000

_PIECE = re.compile(r"[^\W\d]+|\d+|\S")
_UNACCENTED = str.maketrans(
    {
        **dict.fromkeys(map(chr, range(0x300, 0x370))),
        **dict(zip("øłđðı–—−", "olddi---", strict=True)),
    }
)


def pieces(text: str) -> list[str]:
    """Fold case and accents, and cut into runs of letters, runs of digits and single marks."""
    if not text.isascii():
        text = unicodedata.normalize("NFKD", plain(text)).casefold().translate(_UNACCENTED)
    return _PIECE.findall(text.lower())


def name_key(name: str) -> str:
    """Give the same key however a name is cased, accented, spaced or tokenised.

    Gazetteers store these keys, so a change here needs a new format version.
    """
    if name.isascii() and name.replace(" ", "").isalpha():
        return " ".join(name.lower().split())
    return " ".join(pieces(name)).removesuffix(" .")


def spelling(name: str) -> str:
    """Keep case and accents; drop spacing, typography and a final full stop."""
    return "".join(tidy(name).split()).removesuffix(".")


def tidy(name: str) -> str:
    """Write a name as a knowledge base would: composed, plain and singly spaced."""
    if not name.isascii():
        name = unicodedata.normalize("NFC", plain(name))
    return " ".join(name.split())
