"""Fitting weights to known labels: the shipped ones on dev sets, and again on a user's own."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kbmatch.evidence.source import Form
from kbmatch.maths import Floats, Ints, sigmoid, softmax
from kbmatch.model.block import NOT_KNOWN
from kbmatch.model.features import Feature, Features
from kbmatch.model.weights import BASE_ODDS, IMPOSSIBLE, Weights, expected

_MOST_STEPS = 30
_CLOSE_ENOUGH = 0.05


class Sample(NamedTuple):
    """The features of candidates whose right columns are known."""

    features: Features
    labels: Ints
    weight: float = 1.0

    @classmethod
    def of(cls, features: Features, labels: Ints, weight: float = 1.0) -> "Sample":
        is_kept = (labels != NOT_KNOWN) & features.proposed.any(axis=1)
        places = np.cumsum(is_kept) - 1
        each = [
            f._replace(rows=places[f.rows[kept]], values=f.values[kept])
            for f in features.each
            if (kept := is_kept[f.rows]).any()
        ]
        proposed, labels = features.proposed[is_kept], labels[is_kept]
        # To a candidate, a type that nothing proposed is as good as none.
        is_right = np.pad(proposed, ((0, 0), (0, 1)))[np.arange(len(labels)), labels]
        labels = np.where(is_right, labels, proposed.shape[1])
        return cls(Features(each, proposed, features.forms[is_kept]), labels, weight)


class _Problem(NamedTuple):
    """`values` is examples × choices × features. With one choice, the other has odds of 0."""

    values: Floats
    offsets: Floats
    right: Floats
    weight: float


def fitted(samples: Sequence[Sample], prior: Weights, penalty: float) -> Weights:
    """Maximise the likelihood, less `penalty` times half the squared distance from `prior`."""
    seen = {f.name: f for sample in samples for f in sample.features.each}
    typed = [f for f in seen.values() if f.values.ndim == 2]
    start = np.array([prior.of_type(f) for f in typed])
    moved = start + _solve([_of_types(s, typed, start) for s in samples], len(typed), penalty)
    weights = Weights(prior.type | _named(typed, moved), dict(prior.entity))
    for form in Form:
        parts = [
            Sample.of(s.features, np.where(s.features.forms == form, s.labels, NOT_KNOWN), s.weight)
            for s in samples
        ]
        features = list({f.name: f for part in parts for f in part.features.each}.values())
        start = np.array([prior.of_entity(f)[form] for f in features])
        problems = [_of_entities(part, features, weights, start) for part in parts]
        moved = start + _solve(problems, len(features), penalty)
        weights.entity[form.name] = prior.entity.get(form.name, {}) | _named(features, moved)
    return weights


def _of_types(sample: Sample, typed: list[Feature], start: Floats) -> _Problem:
    features, labels = sample.features, sample.labels
    is_entity = labels < features.proposed.shape[1]
    places, columns = np.cumsum(is_entity) - 1, {f.name: at for at, f in enumerate(typed)}
    values = np.zeros((is_entity.sum(), features.proposed.shape[1], len(typed)), np.float32)
    for f in features.each:
        if f.values.ndim == 2:
            kept = is_entity[f.rows]
            values[places[f.rows[kept]], :, columns[f.name]] += f.values[kept]
    offsets = values @ start + np.where(features.proposed[is_entity], 0, IMPOSSIBLE)
    return _Problem(values, offsets, np.eye(values.shape[1])[labels[is_entity]], sample.weight)


def _of_entities(sample: Sample, seen: list[Feature], weights: Weights, start: Floats) -> _Problem:
    features, columns = sample.features, {f.name: at for at, f in enumerate(seen)}
    shares = weights.type_shares(features)
    values = np.zeros((len(shares), len(seen)), np.float32)
    for f in features.each:
        values[f.rows, columns[f.name]] += expected(f, shares)
    offsets = BASE_ODDS + (values @ start)[:, None]
    return _Problem(
        values[:, None], offsets, sample.labels[:, None] < shares.shape[1], sample.weight
    )


def _solve(problems: Sequence[_Problem], size: int, penalty: float) -> Floats:
    """Newton's method on a penalised logistic regression. It halves a step that does harm."""
    weights: Floats = np.zeros(size, np.float32)
    step = weights
    best = np.inf
    for _ in range(_MOST_STEPS):
        loss = penalty * float(weights @ weights) / 2
        gradient, hessian = penalty * weights.astype(float), penalty * np.eye(size)
        for values, offsets, right, weight in (p for p in problems if p.values.size):
            flat = values.reshape(-1, size)
            odds = offsets + (flat @ weights).reshape(offsets.shape)
            is_binary = odds.shape[1] == 1 and right.dtype == bool
            chances = sigmoid(odds) if is_binary else softmax(odds)
            totals = np.logaddexp(0, odds) if is_binary else np.logaddexp.reduce(odds, axis=1)
            loss += weight * float(totals.sum() - (odds * right).sum())
            gradient += weight * ((chances - right).ravel().astype(np.float32) @ flat)
            if is_binary:
                spread = flat * np.sqrt(chances * (1 - chances)).astype(np.float32)
            else:
                centred = values - np.einsum("nk,nkf->nf", chances, values)[:, None]
                spread = (centred * np.sqrt(chances)[..., None]).reshape(-1, size)
            hessian += weight * (spread.T @ spread)
        if abs(loss - best) < _CLOSE_ENOUGH:
            break
        if loss > best:
            step = step / 2
            weights = weights + step
        else:
            best, step = loss, np.linalg.solve(hessian, gradient).astype(np.float32)
            weights = weights - step
    return weights


def _named(features: list[Feature], weights: Floats) -> dict[str, float]:
    return {
        str(f.name): round(float(weight), 2) for f, weight in zip(features, weights, strict=True)
    }
