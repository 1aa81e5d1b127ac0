"""Which spellings of a listed name are that name, in each script and language."""

import re
import unicodedata
from collections.abc import Iterator

from corpora.text import units
from gazetteers.store import pieces
from kbmatch.text.language import Language

# Arabic's vowel marks, hamza and tatweel, and Hebrew's points: writers may leave them out.
_OPTIONAL = re.compile("[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670]")
# Hebrew, Arabic and Hangul, whose words take prefixes or particles.
_LETTER = re.compile("([\u05d0-\u05ea\u0621-\u06d3\u1100-\u11ff])")
_MARKED_LETTER = re.compile("[^\u0300-\u036f][\u0300-\u036f]*")
_SHORT_LETTERS = 4


def loose_units(key: str) -> list[str]:
    """Cut a name's key into what is compared: words, or in some scripts letters without marks."""
    if key.isascii():
        return key.split(" ")
    return units(_LETTER.sub(r" \1 ", without_optional_marks(key)))


def without_optional_marks(text: str) -> str:
    return text if text.isascii() else _OPTIONAL.sub("", unicodedata.normalize("NFKD", text))


def loose_key(key: str) -> str:
    return key if key.isascii() else " ".join(loose_units(key))


def variants(key: str, language: Language) -> Iterator[tuple[str, int, int, str]]:
    """Give the keys of a term's other forms.

    With each come the letters to cut from its start and its end, and the ending to put back.
    """
    words = [word for word in key.split() if word != "-"]
    hyphenated = [" - ".join(words), key.replace(" ", " - ", 1)] if 1 < len(words) <= 4 else []
    endings = _plurals(key) if language.is_english else []
    if len(key) >= _SHORT_LETTERS:
        endings += [(suffix, "") for suffix in language.suffixes]
        yield from ((prefix + key, len(prefix), 0, "") for prefix in language.prefixes)
    for form in dict.fromkeys([key, " ".join(words), *hyphenated]):
        if form and (form != key or loose_key(key) != key):
            yield form, 0, 0, ""
        for new, old in endings if key[-2:].isalpha() else ():
            yield form.removesuffix(old) + _unmarked(new), 0, len(new), old


def has_other_letters(written: str, stored: str, language: Language) -> bool:
    """Keys drop accents, but "phố" is not "phở", nor in Spanish "ano" "año".

    A long name may lack its marks, as "Malmo" does.
    """
    if written.isascii() and stored.isascii():
        return False
    is_word = written.islower() or len(written) <= _SHORT_LETTERS
    ours, theirs = (
        [unicodedata.normalize("NFC", letter) for letter in _MARKED_LETTER.findall(decomposed)]
        for decomposed in (
            unicodedata.normalize("NFD", _lower(t, language)) for t in (written, stored)
        )
    )
    for one, other in zip(ours, theirs, strict=False) if len(ours) == len(theirs) else ():
        marked = {letter for letter in (one, other) if letter != _unmarked(letter) or letter == "ı"}
        if one != other and (len(marked) == 2 or (is_word and marked & language.letters)):
            return True
    return False


def _plurals(key: str) -> list[tuple[str, str]]:
    if key.endswith("y") and key[-2:-1] not in "aeou":
        return [("ies", "y")]
    ending = "es" if key.endswith(("s", "x", "z", "ch", "sh")) else "s"
    return [(ending, ""), *[("es", "")] * key.endswith("o")]


def _lower(text: str, language: Language) -> str:
    return (text.replace("İ", "i").replace("I", "ı") if "ı" in language.letters else text).lower()


def _unmarked(text: str) -> str:
    return " ".join(pieces(text))
