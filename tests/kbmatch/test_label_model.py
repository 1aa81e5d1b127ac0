"""The label model's formulas, against answers computed another way."""

import json
import math

import numpy as np
import pytest
import torch

from corpora import BondnerError, Document, Sentence
from gazetteers import EntityType, TypeSet
from kbmatch import Evidence, EvidenceSource, Labeller, LabelOptions
from kbmatch.evidence.source import Form
from kbmatch.model import Sample, Weights, block, fitted
from kbmatch.model.features import Feature, Features, features_of


def features(by_type, overall, proposed):
    rows = np.arange(len(overall))
    each = [
        Feature("by type", "a", rows, np.array(by_type, np.float32)),
        Feature("overall", "b", rows, np.array(overall, np.float32)),
    ]
    return Features(each, np.array(proposed), np.full(len(rows), Form.NAME))


def test_the_distribution_and_each_sources_part():
    given = features([[1, 0, 5]], [2], [[True, True, False]])
    weights = Weights(
        {"by type": 2}, {"TERM": {"overall": 9}, "NAME": {"by type": 3, "overall": 1}}
    )
    first = math.exp(2) / (math.exp(2) + 1)
    entity = 1 / (1 + math.exp(4 - 3 * first - 2))
    expected = [entity * first, entity * (1 - first), 0, 1 - entity]
    assert weights.distributions(given)[0] == pytest.approx(expected, abs=1e-6)
    parts = weights.parts(given, weights.type_shares(given), 0)
    assert parts == {"a": pytest.approx((3 * first, 1)), "b": pytest.approx((2, 0))}


def test_the_fit_is_the_penalised_maximum_likelihood():
    random = np.random.default_rng(0)
    by_type, overall = random.normal(size=(400, 3)), random.normal(2, size=400)
    labels = np.where(
        overall > random.normal(2, size=400), (by_type + random.gumbel(size=(400, 3))).argmax(1), 3
    )
    sample = Sample.of(features(by_type, overall, np.ones((400, 3), bool)), labels)
    found = fitted([sample], Weights({"by type": 3}), penalty=2)

    def best(loss, start):
        weights = torch.tensor(start, dtype=torch.float64, requires_grad=True)
        optimiser = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

        def step():
            optimiser.zero_grad()
            (total := loss(weights) + (weights - torch.tensor(start)).square().sum()).backward()
            return total

        optimiser.step(step)
        return weights.tolist()

    x, z, y = map(torch.tensor, (by_type, overall, labels))
    losses = torch.nn.functional
    (typed,) = best(lambda w: losses.cross_entropy(w * x[y < 3], y[y < 3], reduction="sum"), [3.0])
    mean = ((typed * x).softmax(1) * x).sum(1)
    entity = best(
        lambda w: losses.binary_cross_entropy_with_logits(
            w[0] * mean + w[1] * z - 4, (y < 3).double(), reduction="sum"
        ),
        [0.0, 0.0],
    )
    assert found.type["by type"] == pytest.approx(typed, abs=0.02)
    assert list(found.entity["NAME"].values()) == pytest.approx(entity, abs=0.02)


def test_a_label_keeps_its_distribution(labelled):
    (sentence,) = labelled("We left Lisbon.", "builtin")
    (span,) = sentence.spans
    assert span.scores == {"LOC": span.score, "O": round(1 - span.score, 2)}


def test_explain_shows_each_sources_part(bondner):
    done = bondner("explain", "We left Lisbon.", "--guesser", "off", "--candidates", "shape")
    assert "builtin  entity +" in done.out


def test_other_weights_can_be_named(found, write):
    never = {"entity": {"LOOKED_UP": {"known name": -9}}}
    weights = write("w.json", json.dumps({"first": never, "second": never}))
    assert found("We left Lisbon.", "builtin", label_model=weights) == []
    with pytest.raises(BondnerError, match=r"w\.json is not a label model"):
        found("We left Lisbon.", "builtin", label_model=write("w.json", "[]"))


def test_a_corpus_is_labelled_a_block_at_a_time(monkeypatch):
    monkeypatch.setattr(block, "BLOCK_WORDS", 20)
    with Labeller(LabelOptions(candidates="shape")) as labeller:
        corpus = [Document("We left Lisbon today. " * 10)]
        assert [len(one.parsed) for one in labeller.evidence(corpus)] == [4, 4, 2]
        assert [len(sentence.spans) for sentence in labeller.label(corpus)] == [1] * 10


def test_lists_cover_a_type_by_their_mentions_in_lower_case():
    kinds = dict.fromkeys(("unlisted", "listed", "named"), EntityType("A thing"))

    class Source(EvidenceSource):
        def find(self, sentence):
            anything = dict.fromkeys(kinds, 1.0)
            forms = Form.TERM, Form.TERM, Form.NAME
            guesses = [Evidence(n, n + 1, "guesser", anything, form=f) for n, f in enumerate(forms)]
            listed = Evidence(1, 2, "a list", {"listed": 1}), Evidence(2, 3, "a list", {"named": 1})
            return [*guesses, *listed]

    options = LabelOptions(types=TypeSet(kinds), extra_sources=[Source()], candidates="shape")
    with Labeller(options) as labeller:
        (whole,) = labeller.evidence([Sentence.from_tokens(["word"] * 600)])
    (cover,) = (f for f in features_of(whole).each if f.name == "lists cover the type")
    assert (cover.rows.tolist(), cover.values.tolist()) == ([0, 1], [[0, 0.25, 0]] * 2)
