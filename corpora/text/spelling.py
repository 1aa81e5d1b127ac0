"""Typography that does not change what a word is."""

_PLAIN = str.maketrans(
    {
        **dict.fromkeys("\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\u00ad"),
        **dict.fromkeys("‘’ʼ", "'"),
        **dict.fromkeys("“”„", '"'),
        **dict.fromkeys("\u2010\u2011", "-"),
        **dict.fromkeys("\u00a0\u2007\u2009\u202f", " "),
    }
)


def plain(text: str) -> str:
    """Straighten quotes, drop invisible characters and make no-break spaces ordinary."""
    return text if text.isascii() else text.translate(_PLAIN)
