"""Handing the labeller its guesser: local models or an endpoint, behind one cache."""

from pipelines.guessing.choice import GuesserOptions, LoadModels, open_labeller
