"""One module for each file format."""

from corpora.formats.html import STYLE, Hues, highlighted
from corpora.formats.source import InputFormat, Source, Split
from corpora.formats.table import Row, tsv_line, unguarded
from corpora.formats.table import rows as table_rows
