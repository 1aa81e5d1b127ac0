"""A round of Stage II, whose teacher is the student so far."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch

from ner.fit.job import Job
from ner.fit.ranks import own_share, summed
from ner.fit.signals import entity_count
from ner.fit.student import Student
from ner.methods import Method
from ner.methods.targets import Targets
from ner.model.encoder import torch_network
from ner.model.network import log_probabilities


class Tally(NamedTuple):
    """The words that a teacher saw, kept and relabelled; its entities, and the labels'."""

    words: int
    selected: int
    changed: int
    found: int
    labelled: int


class Round:
    """The teacher labels just the windows that these steps visit."""

    def __init__(self, job: Job, steps: Iterable[int]) -> None:
        self._job = job
        self._windows = sorted({index for step in steps for index in job.feed.distant.at(step)})
        edges = np.cumsum([0, *(len(job.data.window(index).heads) for index in self._windows)])
        self._rows = {w: range(edges[i], edges[i + 1]) for i, w in enumerate(self._windows)}

    def rows_of(self, windows: list[int]) -> list[int]:
        """Say where the words of some windows are among the round's targets."""
        return [row for index in windows for row in self._rows[index]]

    def label(self, student: Student, method: Method) -> tuple[Targets, Tally]:
        job = self._job
        words, own = job.data.words(self._windows), own_share(job.accelerator, self._windows)
        teacher = torch.zeros(len(words.tags), len(job.data.tags))
        with student.autocast():
            encoded = [job.data.window(index) for index in own]
            scores = log_probabilities(torch_network(student.model), encoded, job.vocabulary.pad_id)
        for index, rows in zip(own, scores, strict=True):
            teacher[self._rows[index]] = torch.from_numpy(rows).exp()
        teacher = summed(job.accelerator, teacher)
        targets = method.from_teacher(words, teacher)
        selected = targets.weights > 0
        changed = selected & (targets.distributions.argmax(dim=1) != words.tags)
        entities = entity_count(teacher.argmax(dim=1)), entity_count(words.tags)
        return targets, Tally(len(selected), int(selected.sum()), int(changed.sum()), *entities)
