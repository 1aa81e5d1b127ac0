"""A PDF's text layer, as one document that runs on from page to page."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

from corpora.formats.extras import through_library
from corpora.formats.notes import Notes
from corpora.formats.source import Fit, Format, Source
from corpora.sentences import Document, Record
from corpora.text.segmenting import STOPS

_LIGATURE = re.compile("[\ufb00-\ufb06]")
_BROKEN_WORD = re.compile(r"\b([^\W\d_]++)([-\u00ad\u2010]) *\n(?=([^\W\d_]+))")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_PAGE_NUMBER = re.compile(r"\W*((page|p\.|seite) )?(0|[ivx]{1,5})( ?(/|of) ?0)?\W*")
_EDGE_LINES, _LONGEST_HEAD = 3, 120
# Left and right pages may have different heads.
_RUNNING_SHARE = 0.4
_KNOWN_ZIPF = 2.5


def fit(source: Source) -> Fit:
    return Fit.YES if source.opening.startswith(b"%PDF-") else Fit.NO


def read(source: Source) -> Iterator[Record]:
    with through_library(source, "a PDF file"):
        from pypdf import PdfReader

        logging.getLogger("pypdf").setLevel(logging.ERROR)
        pages = [page.extract_text().strip() for page in PdfReader(source.whole()).pages]
    if not any(pages):
        raise source.error(None, "the PDF has no text layer. Run OCR on it first")
    source.notes.count("a page has no text layer", pages.count(""))
    heads, bodies = _without_running_lines(
        [page.split("\n") for page in pages if page], source.notes
    )
    text = "".join([*(f"{head}\n\n" for head in heads), *map(_with_page_end, bodies)]).strip()
    text = text.encode(errors="replace").decode()
    text = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    yield Record.of(Document(_unbroken(text), next(source.doc_numbers)))


def _without_running_lines(pages: list[list[str]], notes: Notes) -> tuple[list[str], list[str]]:
    """Give each running head or foot once, and the pages without those and their numbers."""
    edges = ({*map(_shape, lines[:_EDGE_LINES] + lines[-_EDGE_LINES:])} for lines in pages)
    counts = Counter(shape for some in edges for shape in some if len(shape) <= _LONGEST_HEAD)
    heads, bodies = dict[str, str](), []
    for lines in pages:
        for end in (0, -1):
            for _ in range(_EDGE_LINES):
                shape = _shape(lines[end]) if len(lines) > 1 else ""
                is_number = bool(_PAGE_NUMBER.fullmatch(shape)) and len(pages) > 1
                is_head = (
                    counts[shape] >= max(2, _RUNNING_SHARE * len(pages)) and shape[-1:] not in STOPS
                )
                if not (is_number or is_head):
                    break
                line = lines.pop(end)
                notes.count(
                    "leaving out a page number or a repeated head", is_number or shape in heads
                )
                heads |= {} if is_number or shape in heads else {shape: line.strip()}
        bodies.append("\n".join(lines).strip())
    return list(heads.values()), bodies


def _shape(line: str) -> str:
    return re.sub(r"\d+", "0", " ".join(line.lower().split()))


def _with_page_end(page: str) -> str:
    if page.rstrip("\"'”’)]")[-1:] in STOPS:
        return f"{page}\n\n"
    is_prose = any(map(str.islower, page.rpartition("\n")[2].split()))
    return f"{page} " if is_prose and page[-1].isalnum() else f"{page}\n"


def _unbroken(text: str) -> str:
    """A hyphen at a line's end stays if the document, or else English, writes the word so."""
    words = Counter(_WORD.findall(text.lower()))
    is_english = words["the"] > words.total() / 50

    def mended(match: re.Match[str]) -> str:
        first, mark, second = match[1].lower(), match[2], match[3].lower()
        with_one, without = words[f"{first}-{second}"], words[first + second]
        is_kept = match[3].istitle() or with_one > without
        if is_english and not (is_kept or without):
            from wordfreq import zipf_frequency

            whole, *parts = (zipf_frequency(word, "en") for word in (first + second, first, second))
            is_kept = whole < _KNOWN_ZIPF <= min(parts) and len(second) > 3
        return match[1] + "-" * (is_kept and mark != "\u00ad")

    return _BROKEN_WORD.sub(mended, text)


FORMAT = Format("pdf", (".pdf",), fit, read, is_binary=True)
