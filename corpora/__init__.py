"""Documents, sentences and spans, the files that hold them, and their scores."""

from corpora.aligning import aligned, text_key, with_labels_of
from corpora.formats.source import ReadOptions
from corpora.formats.standoff import split_at
from corpora.listing import Paths, corpus_files, path_list
from corpora.reading import noticing_no_entity, read_corpus, read_gold, read_labels, read_records
from corpora.runtime.errors import BondnerError
from corpora.scoring import Score, Scores, score
from corpora.sentences import OUTSIDE, Document, Passage, Record, Sentence, Span, Undecided
from corpora.tags import NOT_LABELLED, spans_from_tags
from corpora.writing import (
    RECORD_WRITERS,
    OutputFormat,
    Tagging,
    noticing_losses,
    output_format,
    write_labels,
    write_records,
    write_sentences,
)

__all__ = [
    "BondnerError",
    "Document",
    "ReadOptions",
    "Score",
    "Scores",
    "Sentence",
    "Span",
    "Undecided",
    "read_corpus",
    "read_labels",
    "score",
    "write_labels",
]
