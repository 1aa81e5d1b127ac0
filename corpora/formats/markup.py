"""HTML and Markdown: a file's visible prose is one document."""

import re
from collections.abc import Iterator

from corpora.formats.source import Fit, Format, Source
from corpora.sentences import Document, Record

_UNSEEN = "script, style, template, noscript, pre, svg, iframe, textarea, select, title, [hidden]"
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_BLOCKS = (
    "address, article, aside, blockquote, button, caption, dd, details, div, dt, figcaption,"
    "footer, h1, h2, h3, h4, h5, h6, header, hr, li, main, nav, p, section, summary, td, th"
)
_BREAK, _LINE_BREAK = "\u2029", "\u2028"
_URL = re.compile(r"(?:https?://|www\.)[^\s<>\"]*[\w/]")
_FRONT_MATTER = re.compile(r"\A(---|\+\+\+) *\n[\w\"]+ ?[:=].*?\n\1 *\n", re.DOTALL)


def html_fit(source: Source) -> Fit:
    if source.opens_with(r"(?is)(<\?xml.*?>\s*)?<(!doctype html|html)"):
        return Fit.YES
    return Fit.MAYBE if source.suffix in HTML.suffixes else Fit.NO


def read_html(source: Source) -> Iterator[Record]:
    yield Record.of(Document(prose("\n".join(source.lines)), next(source.doc_numbers)))


def read_markdown(source: Source) -> Iterator[Record]:
    from markdown_it import MarkdownIt

    parser = MarkdownIt().enable(["table", "strikethrough"])
    html = parser.render(_FRONT_MATTER.sub("", "\n".join(source.lines) + "\n"))
    yield Record.of(Document(prose(html), next(source.doc_numbers)))


def prose(html: str) -> str:
    """Give the paragraphs, with a blank line between them."""
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(html)
    styled = (n for n in page.css("[style]") if _HIDDEN_STYLE.search(n.attributes["style"] or ""))
    for node in [*page.css(_UNSEEN), *styled]:
        node.decompose(recursive=False)
    for node in page.css(_BLOCKS):
        node.insert_before(_BREAK)
        node.insert_after(_BREAK)
    for node in page.css("br"):
        node.insert_after(_LINE_BREAK)
    paragraphs = _URL.sub("", page.body.text() if page.body else "").split(_BREAK)
    return "\n\n".join(filter(None, map(_lines, paragraphs)))


def _lines(paragraph: str) -> str:
    lines = (" ".join(line.split()) for line in paragraph.split(_LINE_BREAK))
    return "\n".join(filter(None, lines))


HTML = Format("html", (".html", ".htm", ".xhtml"), html_fit, read_html)
MARKDOWN = Format("markdown", (".md", ".markdown"), lambda _: Fit.NO, read_markdown)
