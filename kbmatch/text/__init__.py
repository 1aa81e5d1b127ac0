"""What a corpus shows of its words: parts of speech, casing and small words."""

from kbmatch.text.spacy_model import model_at_hand
