"""Distant labelling: candidates, the evidence about them, and the label model that weighs it."""

from kbmatch.evidence import TEACHER, CachedSource, Evidence, EvidenceSource, Found, Trust
from kbmatch.evidence.gold import GOLD
from kbmatch.evidence.guesser.source import GUESSER
from kbmatch.evidence.names.reasons import RULE
from kbmatch.evidence.recogniser import RECOGNISER
from kbmatch.explanation import Explanation
from kbmatch.labeller import Labeller
from kbmatch.model.document import DOCUMENT
from kbmatch.options import LabelOptions, Summary
from kbmatch.standalone import decided_names

__all__ = [
    "CachedSource",
    "Evidence",
    "EvidenceSource",
    "Explanation",
    "Found",
    "LabelOptions",
    "Labeller",
    "Summary",
    "Trust",
]
