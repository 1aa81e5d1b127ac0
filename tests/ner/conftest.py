import math

import pytest

import ner.fit.loop
from ner import TrainingConfig, train
from ner.fit.student import Student
from tests.support.toy import toy_sentences


@pytest.fixture
def fit(encoder):
    def fit(folder="model", sentences=None, options=None, **settings):
        config = TrainingConfig(encoder=encoder, **settings)
        return train(sentences or toy_sentences(200), folder, config, device="cpu", **options or {})

    return fit


@pytest.fixture
def interrupt_at(monkeypatch):
    """Save after every step, and stop the run once, before an update of the plan's given step."""

    def arrange(last_step, visit=1):
        update, seen = Student.update, []

        def interrupted(self, step, phase):
            seen.append(step)
            if step == last_step and seen.count(step) == visit:
                raise KeyboardInterrupt
            update(self, step, phase)

        monkeypatch.setattr(Student, "update", interrupted)
        monkeypatch.setattr(ner.fit.loop, "_SAVING_SHARE", math.inf)

    return arrange
