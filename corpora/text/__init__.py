"""Raw text as pieces, sentences and tokens."""

from corpora.text.segmenting import Bounds, chunks, pieces, segment, sentences_at
from corpora.text.spelling import plain
