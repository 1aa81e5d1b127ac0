"""Handing the labeller its guesser: local models or an endpoint, behind one cache."""

from pipelines.guessing.choice import GuesserOptions, open_labeller
