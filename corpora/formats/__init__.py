"""One module for each file format."""

from corpora.formats import documents
from corpora.formats.delimited import Row, is_filled, tsv_line, unguarded
from corpora.formats.delimited import rows as table_rows
from corpora.formats.documents import Join
from corpora.formats.html import STYLE, Hues, highlighted
from corpora.formats.jsonl import write as write_jsonl
from corpora.formats.notes import Notes
from corpora.formats.records import TAG_KEYS
from corpora.formats.rewriting import layout_for, write_like
from corpora.formats.source import InputFormat, Source, Split
from corpora.formats.standoff import longest
