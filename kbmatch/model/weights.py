"""The label model's formula: two linear models over named features.

    P(type | entity) = softmax over the proposed types of Σ weight · feature(type)
    P(entity)        = sigmoid(base odds + Σ weight for the form · feature)

In the second, a feature that has a value for each type counts with its mean under the first.
"""

import numpy as np
from msgspec import Struct

from kbmatch.evidence.source import Form
from kbmatch.maths import Floats, sigmoid, softmax
from kbmatch.model.features import AT_ITS_WORD, Feature, Features

BASE_ODDS = -AT_ITS_WORD / 2
IMPOSSIBLE = -1e4


class Weights(Struct, frozen=True):
    """`entity` has a table for each form. A feature that a table lacks has its prior weight."""

    type: dict[str, float] = {}
    entity: dict[str, dict[str, float]] = {}

    def of_type(self, feature: Feature) -> float:
        return self.type.get(feature.name, feature.prior)

    def of_entity(self, feature: Feature) -> Floats:
        """Give the weight in each form."""
        tables = (self.entity.get(form.name, {}) for form in Form)
        return np.array([table.get(feature.name, feature.prior) for table in tables])

    def type_shares(self, features: Features) -> Floats:
        odds = np.where(features.proposed, 0, IMPOSSIBLE).astype(np.float32)
        for feature in features.each:
            if feature.values.ndim == 2:
                odds[feature.rows] += self.of_type(feature) * feature.values
        return softmax(odds) * features.proposed if odds.size else odds

    def distributions(self, features: Features) -> Floats:
        """Give a row for each candidate, and a column for each type and then O."""
        shares, odds = self.type_shares(features), np.full(len(features.forms), BASE_ODDS)
        for feature in features.each:
            weights = self.of_entity(feature)[features.forms[feature.rows]]
            odds[feature.rows] += weights * expected(feature, shares)
        chances = shares * sigmoid(odds)[:, None]
        return np.column_stack([chances, 1 - chances.sum(axis=1)])

    def parts(self, features: Features, shares: Floats, row: int) -> dict[str, tuple[float, float]]:
        """Give each source's log odds for a candidate's being an entity, and of its best type."""
        parts: dict[str, tuple[float, float]] = {}
        for feature in features.each:
            for at in np.flatnonzero(feature.rows == row):
                value, lead = feature.values[at], 0.0
                if value.ndim and shares[row].any():
                    usual = value[features.proposed[row]].mean()
                    lead = self.of_type(feature) * (value[shares[row].argmax()] - usual)
                weight = self.of_entity(feature)[features.forms[row]]
                entity, typed = parts.get(feature.source, (0.0, 0.0))
                entity += float(weight * (value @ shares[row] if value.ndim else value))
                parts[feature.source] = entity, typed + float(lead)
        return parts


def expected(feature: Feature, shares: Floats) -> Floats:
    if feature.values.ndim == 1:
        return feature.values
    means: Floats = np.einsum("rt,rt->r", feature.values, shares[feature.rows])
    return means
