"""Each formula against an answer computed another way."""

import itertools
import math
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from corpora import Sentence, Span, Undecided
from ner import Robust, StageTwo, TrainingConfig
from ner.data.dataset import Dataset
from ner.data.tagset import TagSet
from ner.fit import migrations, regularisers
from ner.fit.schedule import Batches, plan, rate_factor
from ner.fit.student import Student, start_accelerator
from ner.methods.bond import Bond
from ner.methods.calibration import Calibration
from ner.methods.coca import Coca
from ner.methods.robust import RobustMethod
from ner.methods.targets import Targets
from ner.model.encoder import Vocabulary, new_model

# Tags: O, B-LOC, I-LOC, B-PER, I-PER.
TEACHER = [
    [0.90, 0.04, 0.02, 0.03, 0.01],
    [0.10, 0.60, 0.05, 0.20, 0.05],
    [0.30, 0.10, 0.05, 0.50, 0.05],
    [0.05, 0.05, 0.10, 0.05, 0.75],
    [0.40, 0.30, 0.10, 0.10, 0.10],
    [0.20, 0.20, 0.10, 0.40, 0.10],
]


@pytest.fixture(scope="module")
def words(encoder):
    sentence = Sentence.from_tokens(["in", "Oslo", "Bo", "Tern", "Oslo", "Cy"])
    spans = (Span(1, 2, "LOC"), Span(5, 6, "PER"))
    doubts = (Undecided(2, 4, "unknown"), Undecided(4, 5, "ambiguous", ("LOC",)))
    cutter = Vocabulary.load(TrainingConfig(encoder=encoder)).cutter()
    return Dataset([replace(sentence, spans=spans, undecided=doubts)], cutter).words([0])


def method_of(kind, **settings):
    return kind(TrainingConfig(**settings), None, None)


def robust(exhaustive, plausible):
    method = method_of(RobustMethod, robust=Robust(exhaustive=exhaustive))
    method.plausible, method.data = plausible, SimpleNamespace(has_gold=False)
    return method


def soft(rows):
    totals = [sum(column) for column in zip(*rows, strict=True)]
    scores = [[f * f / total for f, total in zip(row, totals, strict=True)] for row in rows]
    return np.array([[score / sum(row) for score in row] for row in scores])


def test_the_loss_is_a_weighted_cross_entropy():
    targets = Targets(torch.tensor([[0.25, 0.75], [1.0, 0.0]]), torch.tensor([2.0, 0.0]))
    loss = targets.loss(torch.tensor([[0.4, 0.6], [0.1, 0.9]]).log())
    assert float(loss) == pytest.approx(-2 * (0.25 * math.log(0.4) + 0.75 * math.log(0.6)))


def test_bonds_soft_labels_and_their_selection(words):
    targets = method_of(Bond).from_teacher(words, torch.tensor(TEACHER))
    assert targets.distributions.numpy() == pytest.approx(soft(TEACHER), abs=1e-6)
    assert targets.weights.tolist() == [1, 0, 0, 1, 0, 0]


def test_bonds_hard_labels(words):
    targets = method_of(Bond, stage2=StageTwo(labels="hard", epsilon=0)).from_teacher(
        words, torch.tensor(TEACHER)
    )
    assert targets.distributions.tolist() == np.eye(5)[[0, 1, 3, 4, 0, 3]].tolist()
    assert targets.weights.tolist() == [1] * 6


def test_cocas_thresholds_and_labels(words):
    calibration = Calibration(5)
    calibration.totals += Calibration.agreement(torch.tensor(TEACHER), words.tags)
    assert calibration.thresholds.tolist() == pytest.approx([(0.9 + 0.4) / 2, 0.6, 1, 0.4, 1])
    targets = Coca(TrainingConfig(), None, calibration).from_teacher(words, torch.tensor(TEACHER))
    # "Bo" clears B-PER's threshold; "Tern" has a tag without one, and keeps its distant O.
    assert targets.distributions.argmax(dim=1).tolist() == [0, 1, 3, 0, 0, 3]


@pytest.mark.parametrize(("progress", "q"), [(0.2, 0), (0.5, 0.35), (0.9, 0.7)])
@pytest.mark.parametrize("exhaustive", [True, False])
def test_robust_follows_the_gradient_of_generalised_cross_entropy(words, progress, q, exhaustive):
    sets = [[0], [1], *([[1, 3], [2, 4], [1]] if exhaustive else [[0], [0], [1, 2]]), [3]]
    trust = [1, 1, *([1, 1] if exhaustive else [0.4, 0.4]), 1, 1]
    logits = torch.tensor(TEACHER).log().requires_grad_()
    masses = [logits.softmax(dim=1)[row, tags].sum() for row, tags in enumerate(sets)]
    losses = [(1 - mass**q) / q if q else -mass.log() for mass in masses]
    (expected,) = torch.autograd.grad(sum(map(torch.mul, losses, trust)), logits)
    targets = robust(exhaustive, 0.5).from_labels(words, torch.tensor(TEACHER), progress)
    (gradient,) = torch.autograd.grad(targets.loss(logits), logits)
    assert gradient.numpy() == pytest.approx(expected.numpy(), abs=1e-6)


@pytest.mark.parametrize(
    ("exhaustive", "kept", "sets"),
    [
        (True, 0.5, [[0], [1], [1, 3], [2, 4], [1], [3]]),
        (False, 0.75, [[0], [1], [0, 1, 2, 3, 4], [0, 2, 4], [1, 2], [3]]),
    ],
)
def test_robust_votes_and_anchors_the_teacher(words, exhaustive, kept, sets):
    voted = []
    for index, (outside, *entity) in enumerate(TEACHER):
        mentions = [TEACHER[1], TEACHER[4]] if index in (1, 4) else [TEACHER[index]]
        pooled = sum(row[1] + row[2] for row in mentions) / sum(1 - row[0] for row in mentions)
        loc = ((entity[0] + entity[1]) / (1 - outside) + pooled) / 2
        begin, inside = entity[0] + entity[2], entity[1] + entity[3]
        voted.append([outside, loc * begin, loc * inside, (1 - loc) * begin, (1 - loc) * inside])
    totals = np.sum(voted, axis=0)
    softened = np.square(voted) / (totals + sum(totals[1:]) / 4)
    anchored = softened * [[1 if tag in tags else 0.1 for tag in range(5)] for tags in sets]
    outside = sum(row[0] for row in voted)
    anchored[:, 0] *= (outside / ((6 - outside) / 4)) ** kept
    method = robust(exhaustive, 0.25)
    targets = method.from_teacher(words, torch.tensor(TEACHER))
    expected = anchored / anchored.sum(axis=1, keepdims=True)
    assert targets.distributions.numpy() == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("spans", "doubts", "exhaustive", "plausible"),
    [
        ((0, 2), 2, True, 1),
        ((0, 2), 3, False, 1),
        ((0, 2), 8, False, 0.5),
    ],
)
def test_robusts_settings_follow_from_the_labels(encoder, spans, doubts, exhaustive, plausible):
    sentence = replace(
        Sentence.from_tokens(["a"] * 12, [Span(at, at + 1, "LOC") for at in spans]),
        undecided=tuple(Undecided(at, at + 1, "unknown") for at in range(4, 4 + doubts)),
    )
    config = TrainingConfig(encoder=encoder)
    data = Dataset([sentence], Vocabulary.load(config).cutter())
    method = RobustMethod(config, data, None)
    assert (method.exhaustive, method.plausible) == (exhaustive, plausible)


@pytest.mark.parametrize(
    ("joins", "expected"), [(False, [(0, 1), (1, 3), (3, 4)]), (True, [(0, 3), (3, 4)])]
)
def test_touching_spans_of_one_type_are_joined_on_request(joins, expected):
    spans = TagSet(["A", "B"], joins).decode(np.eye(5)[[1, 1, 2, 3, 0]] - 1)
    assert [(span.start, span.end) for span in spans] == expected


def test_the_divergence_is_kl_from_the_reference():
    value = regularisers.divergence(torch.tensor([[0.2, 0.8]]).log(), torch.zeros(1, 2))
    assert float(value) == pytest.approx(0.2 * math.log(0.4) + 0.8 * math.log(1.6))


def test_the_mean_teacher_is_a_mean_and_then_a_moving_average():
    layer, average = torch.nn.Linear(1, 1, bias=False), {}
    for step, value in enumerate([2.0, 4.0, 13.0], 1):
        torch.nn.init.constant_(layer.weight, value)
        regularisers.update_average(average, layer, 0.6, step)
    assert float(average["weight"]) == pytest.approx(0.6 * 3 + 0.4 * 13)


def test_the_adversarial_change_is_worse_than_random_ones(encoder):
    model = new_model(TrainingConfig(encoder=encoder), TagSet(["A"])).double().eval()
    ids, heads = torch.tensor([[2, 8, 9, 10, 3]]), torch.tensor([1, 2, 3])
    inputs = {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
    worst = regularisers.adversarial_loss(model, inputs, heads, 0.1)
    embeddings = model.get_input_embeddings()(ids)
    for _ in range(5):
        change = torch.nn.functional.normalize(torch.randn_like(embeddings), dim=-1)
        moved = model(
            inputs_embeds=embeddings + 0.1 * change * embeddings.norm(dim=-1, keepdim=True)
        )
        assert worst > regularisers.divergence(model(ids).logits[0, heads], moved.logits[0, heads])


@given(st.integers(0, 10_000), st.integers(1, 4))
def test_viterbi_finds_the_best_valid_sequence(seed, length):
    tags = TagSet(["A", "B"])
    scores = np.random.default_rng(seed).normal(size=(length, 5))

    def is_valid(path):
        names = ["O", *(tags.tags[tag] for tag in path)]
        return all(b[0] != "I" or a[2:] == b[2:] for a, b in itertools.pairwise(names))

    paths = filter(is_valid, itertools.product(range(5), repeat=length))
    assert tuple(tags.best_path(scores)) == max(paths, key=lambda p: scores[range(length), p].sum())


@pytest.mark.parametrize("method", ["bond", "coca", "robust"])
@pytest.mark.parametrize("cap", [2, 7, 90])
def test_max_steps_scales_both_stages(method, cap):
    phases = plan(TrainingConfig(method=method, max_steps=cap), epoch=300)
    assert [step for phase in phases for step in phase.steps] == list(range(cap))
    assert {phase.stage for phase in phases} == {1, 2}


@pytest.mark.parametrize(
    ("method", "lengths", "in_format_1"),
    [
        ("bond", (600, 20, 1200), (600, 200, 1200)),
        ("coca", (300, 10, 900), (200, 9, 600)),
        ("robust", (600, 150, 900), (600, 150, 900)),
    ],
)
def test_each_methods_lengths(method, lengths, in_format_1):
    config = TrainingConfig(method=method)
    begun = migrations.schedule_as_begun(config, 900, SimpleNamespace(began_in_format=1))
    for own, expected in ((config, lengths), (begun, in_format_1)):
        first, *rounds = plan(own, 900)
        assert (len(first.steps), len(rounds[0].steps), rounds[-1].steps.stop) == expected


@pytest.mark.parametrize(("length", "outside"), [(50, 50 / 51), (1, 1 / 2)])
def test_the_head_starts_at_the_smoothed_share_of_o(encoder, length, outside):
    config = TrainingConfig(encoder=encoder)
    sentence = Sentence.from_tokens(["a"] * length, [Span(0, 1, "X")])
    data = Dataset([sentence], Vocabulary.load(config).cutter())
    bias = Student(config, data, start_accelerator("cpu")).weights["classifier.bias"]
    assert float(bias.softmax(dim=0)[0]) == pytest.approx(outside)


def test_the_rate_rises_and_falls():
    factors = [rate_factor(step, range(10, 16), 0.4) for step in range(10, 16)]
    assert factors == pytest.approx([1 / 3, 2 / 3, 1, 3 / 4, 2 / 4, 1 / 4])


def test_an_epoch_visits_every_window_in_batches_of_like_length():
    lengths = np.random.default_rng(0).integers(1, 100, 250)
    batches = [Batches(lengths, 8, seed=0).at(step) for step in range(32)]
    assert sorted(itertools.chain(*batches)) == list(range(250))
    assert sum(len(batch) * lengths[batch].max() for batch in batches) < 1.15 * lengths.sum()


def test_robust_learns_from_a_distribution_unless_its_label_was_edited(encoder):
    scores = {"A": 0.5, "B": 0.2, "O": 0.3}
    spans = Span(0, 1, "A", scores=scores), Span(1, 2, "B", scores=scores)
    unsure = Undecided(2, 3, "guessed", ("A",), 0.2, {"A": 0.2, "O": 0.8})
    sentence = replace(Sentence.from_tokens(["in", "it", "we"], spans), undecided=(unsure,))
    config = TrainingConfig(encoder=str(encoder)).checked()
    data = Dataset([sentence], Vocabulary.load(config).cutter())
    assert [*data.tags.tags] == ["O", "B-A", "I-A", "B-B", "I-B"]
    student = torch.tensor([[0.4, 0.1, 0.1, 0.3, 0.1]] * 3)
    targets = RobustMethod(config, data, None).from_labels(data.words([0]), student, progress=0)
    a, b = 0.5 * 0.1, 0.2 * 0.3
    expected = [
        [0.15, 0.7 * a / (a + b), 0, 0.7 * b / (a + b), 0],
        [0, 0, 0, 1, 0],
        [0.4, 0.2, 0, 0, 0],
    ]
    weighted = targets.distributions * targets.weights[:, None]
    assert weighted.numpy() == pytest.approx(np.array(expected), abs=1e-5)
