"""What a corpus shows of its words: parts of speech, casing and small words."""

from kbmatch.text.spacy_model import find_model, model_at_hand, usual_model
from kbmatch.text.tagging import PosTagger
