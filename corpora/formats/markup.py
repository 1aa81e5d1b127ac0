"""HTML and Markdown: a file's visible prose is one document."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from typing import Any

from corpora.formats.notes import Notes
from corpora.formats.source import Fit, Format, Source
from corpora.sentences import Document, Record

_UNSEEN = "script, style, template, noscript, title, rt, rp, datalist"
_LEFT_OUT = {
    "pre": "a block of code",
    "svg, iframe, textarea, select": "a drawing, a frame or a form's field",
    "[hidden]": "some hidden text",
}
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_BLOCKS = (
    "address, article, aside, blockquote, button, caption, center, dd, details, dialog, div, dl,"
    "dt, fieldset, figcaption, figure, footer, form, h1, h2, h3, h4, h5, h6, header, hr, legend,"
    "li, main, menu, nav, ol, p, section, summary, table, td, th, ul"
)
_CONTROLS = ("a", "label")
# An HTML parser reads on to these elements' end tags, through any other markup.
_ENCLOSING = (
    "title|script|style|textarea|iframe|template|noscript|noembed|noframes|select|xmp|plaintext"
    "|pre|svg"
)
_EMPTY_ELEMENT = re.compile(rf"<({_ENCLOSING})(\s[^<>]*)?/>", re.IGNORECASE)
_OPENING = re.compile(rf"<({_ENCLOSING})\b|<!--", re.IGNORECASE)
_IN_A_LINE = re.compile(
    r"<!--|</?(a|abbr|b|br|cite|code|del|em|font|i|img|ins|kbd|mark|q|r[pt]|ruby|s"
    r"|small|span|strong|su[bp]|u)[\s/>]",
    re.IGNORECASE,
)
_BREAK, _LINE_BREAK = "\u2029", "\u2028"
_FRONT_MATTER = re.compile(r"\A(---|\+\+\+) *\n[\w\"]+ ?[:=].*?\n\1 *\n", re.DOTALL)


def html_fit(source: Source) -> Fit:
    if source.opens_with(r"(?is)(<\?xml.*?>\s*)?(<!--.*?-->\s*)?<(!doctype html|html)"):
        return Fit.YES
    return Fit.MAYBE if source.suffix in HTML.suffixes else Fit.NO


def read_html(source: Source) -> Iterator[Record]:
    html = _EMPTY_ELEMENT.sub("", "\n".join(source.lines))  # XHTML has them, and HTML has not.
    yield Record.of(Document(_prose(html, source.notes), next(source.doc_numbers)))


def read_markdown(source: Source) -> Iterator[Record]:
    from markdown_it import MarkdownIt

    parser = MarkdownIt().enable(["table", "strikethrough"])
    parser.add_render_rule("html_inline", _markup_or_text)
    parser.add_render_rule("html_block", _markup_or_text)
    text, has_front_matter = _FRONT_MATTER.subn("", "\n".join(source.lines) + "\n")
    source.notes.count("leaving out the front matter", has_front_matter)
    yield Record.of(Document(_prose(parser.render(text), source.notes), next(source.doc_numbers)))


def raised(text: str, before: str) -> str:
    """Keep a superscript apart from the word before, unless it is an ordinal's ending."""
    return text if before[-1:].isdigit() and text.isalpha() else f" {text}"


def _markup_or_text(_: Any, tokens: Sequence[Any], index: int, *__: Any) -> str:
    """People write `<title>` or `List<String>` as words, and close no such tag."""
    written: str = tokens[index].content
    if tokens[index].type == "html_inline":
        return written if _IN_A_LINE.match(written) else escape(written)
    ends = {f"</{name.lower()}" if name else "-->" for name in _OPENING.findall(written)}
    is_closed = all(end in written.lower() for end in ends)
    return written if is_closed else "<p>" + escape(written).replace("\n\n", "<p>")


def _prose(html: str, notes: Notes) -> str:
    """Give the paragraphs, with a blank line between them."""
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(html)
    for node in page.css("[style]"):
        if _HIDDEN_STYLE.search(node.attributes["style"] or ""):
            node.attrs["hidden"] = ""
    for selector, what in {_UNSEEN: "", **_LEFT_OUT}.items():
        for node in page.css(selector):
            notes.count(f"leaving out {what}", bool(what))
            node.decompose(recursive=False)
    _mark_breaks(page)
    paragraphs = (page.body.text() if page.body else "").split(_BREAK)
    return "\n\n".join(filter(None, map(_lines, paragraphs)))


def _mark_breaks(page: Any) -> None:
    for node in page.css("sup"):
        if raised(text := node.text(), node.prev.text() if node.prev else "") != text:
            node.insert_before(" ")
    # Style sheets part the links of a menu, where the markup has nothing between them.
    for node in page.css("a + a, label + label, span + span, a + span, span + a"):
        if node.prev.is_element_node:
            edge = node.prev.text()[-1:] + node.text()[:1]
            are_controls = node.tag == node.prev.tag and node.tag in _CONTROLS
            if edge.isalnum() and (are_controls or (edge[:1].islower() and edge[1:].isupper())):
                node.insert_before(_BREAK)
    for node in page.css(_BLOCKS):
        node.insert_before(_BREAK)
        node.insert_after(_BREAK)
    for node in page.css("br"):
        node.insert_after(_LINE_BREAK)


def _lines(paragraph: str) -> str:
    lines = (" ".join(line.split()) for line in paragraph.split(_LINE_BREAK))
    return "\n".join(filter(None, lines))


HTML = Format("html", (".html", ".htm", ".xhtml"), html_fit, read_html)
MARKDOWN = Format("markdown", (".md", ".markdown"), lambda _: Fit.NO, read_markdown)
