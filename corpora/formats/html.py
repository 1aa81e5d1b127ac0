"""A page of sentences with their spans highlighted."""

import re
from collections.abc import Iterable
from html import escape
from typing import TextIO

from corpora.sentences import Sentence, Span, Undecided

STYLE = """
.sentence { line-height: 2; margin: .4em 0; overflow-wrap: anywhere }
mark { background: hsl(var(--hue) 75% 86%); color: #111; padding: .15em .3em; border-radius: .3em }
mark::after { content: attr(data-label); font-size: .65em; font-weight: 700; margin-left: .5em }
mark a { color: inherit }
.undecided { border-bottom: 2px dotted #888 }
"""


class Hues(dict[str, int]):
    """Gives each new type a hue far from those before it, by the golden angle."""

    def __missing__(self, label: str) -> int:
        return self.setdefault(label, (200 + 137 * len(self)) % 360)


def highlighted(sentence: Sentence, hues: Hues) -> str:
    """Render a sentence as a paragraph. All of the user's text is escaped."""
    parts, position = [], 0
    spans: list[Span | Undecided] = [*sentence.spans, *sentence.undecided]
    for span in sorted(spans, key=lambda span: span.start):
        start, end = sentence.characters(span)
        if start >= position:
            parts += [
                escape(sentence.text[position:start]),
                _marked(sentence.text[start:end], span, hues),
            ]
            position = end
    return f'<p class="sentence">{"".join(parts)}{escape(sentence.text[position:])}</p>'


def write(sentences: Iterable[Sentence], out: TextIO) -> None:
    out.write('<!doctype html>\n<meta charset="utf-8">\n<title>Entities</title>\n')
    out.write(f"<style>body {{ font-family: sans-serif; margin: 2em }}{STYLE}</style>\n")
    hues = Hues()
    for sentence in sentences:
        out.write(highlighted(sentence, hues) + "\n")


def _marked(text: str, span: Span | Undecided, hues: Hues) -> str:
    inner = escape(text)
    if isinstance(span, Undecided):
        return f'<span class="undecided" title="{escape(span.reason)}">{inner}</span>'
    if span.qid and re.fullmatch(r"Q[0-9]+", span.qid):
        inner = f'<a href="https://www.wikidata.org/wiki/{span.qid}">{inner}</a>'
    return (
        f'<mark style="--hue:{hues[span.label]}" data-label="{escape(span.label)}" '
        f'title="{escape(span.source or "")}">{inner}</mark>'
    )
