"""Documents, sentences and spans, the files that hold them, and their scores."""

from corpora.errors import BondnerError
from corpora.formats.source import ReadOptions
from corpora.reading import read_corpus, read_labels
from corpora.scoring import Score, Scores, score
from corpora.sentences import Document, Sentence, Span, Undecided
from corpora.writing import write_labels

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
