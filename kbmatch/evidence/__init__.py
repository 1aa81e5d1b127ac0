"""The sources of evidence, a module for each. `source.py` has their interface."""

from kbmatch.evidence.cached import CachedSource, Found
from kbmatch.evidence.chat import TEACHER, Teacher
from kbmatch.evidence.guesser.models import Models, Prompt
from kbmatch.evidence.guesser.source import Guesser
from kbmatch.evidence.role import RoleSource
from kbmatch.evidence.source import Evidence, EvidenceSource, Parsed, SourceContext, Trust
from kbmatch.evidence.taggers import Tag, TaggerSource, spacy_tagger
from kbmatch.maths import Floats
