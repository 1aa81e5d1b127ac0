"""Labelled sentences as tags, windows of subwords and a dataset on disk."""

from ner.data.swapping import swapped
