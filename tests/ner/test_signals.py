"""Stage I waits for the types, and Stage II ends when it drifts."""

import json

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from corpora import Sentence, Span, spans_from_tags
from ner import Optimiser, StageOne, StageTwo, TrainingConfig
from ner.data.dataset import Dataset
from ner.data.tagset import TagSet
from ner.fit.signals import Agreement, entity_count, has_drifted
from ner.model.encoder import Vocabulary
from tests.support.toy import toy_sentences
from tests.support.training import events, weights

LARGE = toy_sentences(1200)
SLOW = Optimiser(learning_rate=6e-4, head_factor=1)
# Soft labels find the names that were left out, and those are most of them.
PATCHY = [s if n % 5 < 2 else replace(s, spans=()) for n, s in enumerate(toy_sentences(200))]
EAGER = {"method": "bond", "sentences": PATCHY, "stage1": StageOne(steps=100)}


def steps_of(model, stage):
    return sum(event["stage"] == stage for event in events(model, "step"))


@given(st.lists(st.integers(0, 4), min_size=1, max_size=12))
def test_entities_are_counted_as_they_are_scored(tags):
    names = [TagSet("AB").tags[tag] for tag in tags]
    assert entity_count(torch.tensor(tags)) == len(spans_from_tags(names))


def test_agreement_weighs_common_types_alike_and_recent_steps_more(encoder):
    labels = ["A"] * 200 + ["B"] * 20 + ["C"] * 19
    sentences = [Sentence.from_tokens(["a"], [Span(0, 1, label)]) for label in labels]
    cutter = Vocabulary.load(TrainingConfig(encoder=encoder)).cutter()
    agreement = Agreement(Dataset(sentences, cutter))
    agreement.add(torch.tensor([[99, 0, 0, 0, 0, 0, 0], [99, 50, 50, 0, 0, 5, 0]]))
    agreement.add(torch.tensor([[99, 40, 50, 1, 0, 0, 0], [99, 50, 50, 2, 2, 5, 0]]))
    assert agreement.mean == pytest.approx((90 / 196 + 1 / 4) / 2)


def test_drift_allows_a_small_round_more():
    assert [has_drifted(found, 100) for found in (150, 151)] == [False, True]
    assert [has_drifted(found, 10_000) for found in (14_100, 14_101)] == [False, True]


def test_stage_one_waits_for_a_slow_learner_but_not_for_ever(fit):
    rates = {"quick": Optimiser(), "slow": SLOW, "stuck": Optimiser(learning_rate=1e-9)}
    quick, slow, stuck = (
        steps_of(fit(name, LARGE, method="stage1", optimiser=rate), 1)
        for name, rate in rates.items()
    )
    assert 173 == quick < slow < stuck <= 4 * 75


@pytest.mark.parametrize(
    ("settings", "steps"), [({"stage1": StageOne(steps=90)}, 90), ({"max_steps": 185}, 183)]
)
def test_waiting_keeps_to_the_settings(fit, settings, steps):
    assert steps_of(fit("model", LARGE, method="stage1", optimiser=SLOW, **settings), 1) == steps


def test_a_drifting_teacher_ends_stage_two_unless_the_rounds_are_set(fit):
    stopped = fit(stage2=StageTwo(epsilon=0.5), options={"dev": PATCHY[:9]}, **EAGER)
    last = events(stopped, "round")[-1]
    assert last["found"] > 2 * last["labelled"]
    assert steps_of(stopped, 2) == 20
    assert events(stopped, "dev")[-1]["step"] == 120
    assert json.loads((stopped / "bondner.json").read_text())["steps"] == 120
    assert steps_of(fit("set", stage2=StageTwo(round_steps=20, epsilon=0.5), **EAGER), 2) == 100


def test_a_run_that_is_killed_while_it_waits_ends_the_same(fit, interrupt_at):
    settings = {
        "sentences": LARGE,
        "method": "coca",
        "optimiser": SLOW,
        "stage2": StageTwo(steps=20),
    }
    whole = fit("whole", **settings)
    interrupt_at(26, visit=3)
    with pytest.raises(KeyboardInterrupt):
        fit(**settings)
    resumed = fit(options={"resume": True}, **settings)
    assert weights(resumed) == weights(whole)
    assert events(resumed, "step") == events(whole, "step")


def test_a_fresh_student_gets_as_long_as_the_first(fit):
    model = fit(method="bond", stage2=StageTwo(reinitialise=True))
    assert [event["step"] for event in events(model, "round")] == [100, 200]
