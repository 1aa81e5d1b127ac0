"""Doubts for plain BIO labels, which record none."""

from kbmatch.relabel.names import mark_doubts
from kbmatch.relabel.phrases import unlabelled_phrases
