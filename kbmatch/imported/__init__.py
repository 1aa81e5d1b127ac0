"""Undecided spans for labels that record none, such as another tool's BIO tags."""

from kbmatch.imported.names import mark_undecided
from kbmatch.imported.phrases import unlabelled_phrases
