"""Raw text as pieces, sentences and tokens."""

from corpora.text.scripts import UNSPACED, closed_up, is_unspaced, units
from corpora.text.segmenting import STOPS, chunks, segment
from corpora.text.spelling import plain
from corpora.text.tokens import LANGUAGE_CODE, language_tags, token_bounds, word_pattern
