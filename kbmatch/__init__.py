"""Distant labelling: finding candidate names, and deciding their types from gazetteers."""

from kbmatch.explanation import Explanation
from kbmatch.labeller import Labeller, LabelOptions, Summary
from kbmatch.mentions import Step
from kbmatch.resolve.standalone import decided_names
from kbmatch.revise.advice import Adviser, AdviserMaker, Brief

__all__ = ["Explanation", "LabelOptions", "Labeller", "Summary"]
