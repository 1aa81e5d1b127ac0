"""Labelled sentences as tags, windows of subwords and a dataset on disk."""
