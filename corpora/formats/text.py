"""Plain text, with a document in each line, each paragraph or the whole file."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from corpora.formats.source import Fit, Format, Source
from corpora.sentences import Document, Record

_WRAP_WIDTHS = range(25, 133)


def read(source: Source) -> Iterator[Record]:
    split = source.options.split
    if split == "auto":
        head = source.head[:300]
        split = "paragraph" if _is_hard_wrapped(head) else "line"
        if any(a.strip() and b.strip() for a, b in pairwise(head)):
            source.notes.assume(f"taking each {split} as a document (--split overrules)")
    texts = source.lines
    if split == "paragraph":
        blocks = groupby(source.lines, key=lambda line: bool(line.strip()))
        texts = ("\n".join(lines) for filled, lines in blocks if filled)
    elif split == "file":
        texts = iter(["\n".join(source.lines)])
    for text in texts:
        is_blank = not text.strip()
        yield (
            Record({"text": text}, ())
            if is_blank
            else Record.of(Document(text, next(source.doc_numbers)))
        )


def _is_hard_wrapped(lines: list[str]) -> bool:
    """Wrapped lines end where the next word would not fit, and most end in mid-sentence."""
    pairs = [(a.rstrip(), b.split()[0]) for a, b in pairwise(lines) if a.strip() and b.strip()]
    if not pairs:
        return False
    lengths = sorted(len(line) for line, _ in pairs)
    width = lengths[len(lengths) * 9 // 10]
    cut = [
        word
        for line, word in pairs
        if line[-1] not in '.!?"”' and len(line) + 1 + len(word) >= 0.8 * width
    ]
    continues = any(word[0].islower() for word in cut)
    # Hasty messages of like length, one to a line, have neither capitals nor stops.
    has_sentences = any(re.search(r"[.!?][\"”’)]?(\s|$)", line) for line in lines)
    is_prose = has_sentences and not all(line[:1].islower() for line in lines if line.strip())
    return width in _WRAP_WIDTHS and continues and is_prose and len(cut) >= 0.5 * len(pairs)


FORMAT = Format("text", (".txt",), lambda _: Fit.MAYBE, read)
