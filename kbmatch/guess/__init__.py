"""The guesser: evidence from pretrained models about what the sources do not know."""

from kbmatch.guess.chat import answer_schema, instructions, question, read_answer
from kbmatch.guess.extractor import Extractor
from kbmatch.guess.guesser import Guesser
from kbmatch.guess.models import Floats, Prompt
