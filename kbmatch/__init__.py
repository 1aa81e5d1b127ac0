"""Distant labelling: finding candidate names, and deciding their types from gazetteers."""

from kbmatch.labeller import Labeller, LabelOptions, Summary

__all__ = ["LabelOptions", "Labeller", "Summary"]
