"""A PDF's text layer, as one document."""

import logging
import re
import unicodedata
from collections.abc import Iterator

from corpora.formats.extras import through_library
from corpora.formats.source import Fit, Format, Source
from corpora.sentences import Document, Record

_LIGATURE = re.compile("[\ufb00-\ufb06]")
_BROKEN_WORD = re.compile(r"(?<=[a-zß-ÿ])[-\u00ad]\n(?=[a-zß-ÿ])")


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
    text = _BROKEN_WORD.sub("", "\n\n".join(filter(None, pages))).encode(errors="replace").decode()
    text = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    yield Record.of(Document(text, next(source.doc_numbers)))


FORMAT = Format("pdf", (".pdf",), fit, read, is_binary=True)
