"""What Stage II is for, and that each ablation does what it names."""

import json
from pathlib import Path

import pytest
import torch
from msgspec.structs import replace
from safetensors.torch import load_file

from corpora import Sentence, Span
from ner import StageOne, StageTwo, Tagger, TrainingConfig, train
from ner.fit import regularisers
from ner.fit.student import Student
from ner.methods.bond import Bond
from tests.support.toy import toy_sentences

TRAIN = toy_sentences(200)


def relabelled(name, label, every):
    """Give a name another label, or none, in all its mentions or in every few."""
    sentences, seen = [], 0
    for sentence in TRAIN:
        spans = []
        for span in sentence.spans:
            seen += (is_it := sentence.text_of(span) == name)
            spans.append(replace(span, label=label) if is_it and seen % every == 0 else span)
        sentences.append(replace(sentence, spans=tuple(s for s in spans if s.label)))
    return sentences


def belief(model, name):
    """The tagger's score for a name as a place, in a sentence where only a place fits."""
    entities = Tagger.load(model).entities(f"it rains in {name} .")
    return sum(entity.score for entity in entities if (entity.text, entity.label) == (name, "LOC"))


# Coca's thresholds rise through Stage I, and BOND needs a teacher that is already right.
@pytest.mark.parametrize(("method", "steps"), [("bond", 250), ("coca", 100), ("robust", 100)])
@pytest.mark.parametrize("label", ["PER", None], ids=["wrong type", "unlisted"])
def test_stage_two_corrects_planted_labels(encoder, method, steps, label):
    sentences = relabelled("Oslo", label, every=3)
    config = TrainingConfig(method=method, encoder=encoder, stage1=StageOne(steps=steps))
    settings = (
        {"stage2": StageTwo(steps=0)},
        {"stage2": StageTwo(steps=100, round_steps=20, epsilon=0.6)},
    )
    first, both = (
        train(sentences, str(n), replace(config, **own), device="cpu", stage_one_cache="shared")
        for n, own in enumerate(settings)
    )
    assert belief(first, "Oslo") < 0.85 < 0.9 < belief(both, "Oslo")


def test_a_span_counts_by_its_score(encoder):
    def sentence(label, score):
        return Sentence.from_tokens(["in", "Oslo"], [Span(1, 2, label, score=score)])

    def winner(scores):
        sentences = [sentence("A", scores[0]), sentence("B", scores[1])] * 20
        model = train(
            sentences,
            "m",
            TrainingConfig(method="stage1", encoder=encoder),
            device="cpu",
            force=True,
        )
        (entity,) = Tagger.load(model).entities("in Oslo")
        return entity.label, pytest.approx(entity.score, abs=0.05)

    assert (winner([0.9, 0.3]), winner([0.25, None])) == (("A", 0.75), ("B", 0.8))


@pytest.fixture
def calls(monkeypatch):
    """Record the arguments and the result of each call of a function."""

    def watch(owner, name):
        original, seen = getattr(owner, name), []

        def watched(*arguments):
            seen.append(original(*arguments))
            return seen[-1]

        monkeypatch.setattr(owner, name, watched)
        return seen

    return watch


@pytest.fixture
def ablate(encoder):
    def ablate(name):
        """Five steps of Stage I unless the ablation counts epochs, and two rounds of four."""
        config = TrainingConfig.load(f"ablation-{name}")
        first = replace(config.stage1, steps=None if config.stage1.epochs else 5)
        second = replace(config.stage2, steps=8, round_steps=4)
        config = replace(config, encoder=encoder, stage1=first, stage2=second)
        return train(TRAIN[:32], name, config, device="cpu")

    return ablate


@pytest.mark.parametrize(
    ("name", "is_hard", "takes_all"),
    [("hard", True, True), ("soft", False, True), ("soft-confident", False, False)],
)
def test_the_ablations_of_the_teachers_labels(ablate, calls, name, is_hard, takes_all):
    rounds = calls(Bond, "from_teacher")
    ablate(name)
    assert bool((rounds[0].distributions.amax(dim=1) == 1).all()) == is_hard
    assert bool(rounds[0].weights.all()) == takes_all


@pytest.mark.parametrize(
    ("name", "averaged", "perturbed"),
    [
        ("mean-teacher-stage1", 4, 0),  # The first step has no average yet.
        ("mean-teacher-stage2", 7, 0),
        ("vat-stage1", 0, 5),
        ("vat-stage2", 0, 8),
    ],
)
def test_a_regulariser_acts_in_its_own_stage(ablate, calls, name, averaged, perturbed):
    seen = [calls(regularisers, own) for own in ("mean_teacher_logits", "adversarial_loss")]
    ablate(name)
    assert list(map(len, seen)) == [averaged, perturbed]


def test_a_reinitialised_student_starts_each_round_from_the_same_weights(ablate, monkeypatch):
    update, before = Student.update, []

    def watched(self, step, phase):
        before.append(self.weights["classifier.weight"].clone())
        update(self, step, phase)

    monkeypatch.setattr(Student, "update", watched)
    ablate("reinitialised")
    assert [step for step, own in enumerate(before) if torch.equal(own, before[0])] == [0, 5, 9]


def test_without_pretraining_the_encoders_weights_play_no_part(ablate, encoder):
    key = "embeddings.word_embeddings.weight"
    pretrained = load_file(Path(encoder, "model.safetensors"))[key]
    kept, fresh = (load_file(ablate(n) / "model.safetensors") for n in ("soft", "no-pretraining"))
    assert torch.equal(kept[f"bert.{key}"], pretrained)
    assert fresh[f"bert.{key}"].std() < 0.1 * pretrained.std()


def test_without_the_early_stop_stage_one_runs_ten_epochs(ablate):
    assert json.loads((ablate("no-early-stop") / "bondner.json").read_text())["steps"] == 20
