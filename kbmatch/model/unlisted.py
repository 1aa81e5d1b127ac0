"""Better odds for the noun phrases of a type in lower case that no list covers."""

import math

import numpy as np

from kbmatch.evidence.guesser.source import GUESSER
from kbmatch.evidence.source import Form
from kbmatch.maths import Floats
from kbmatch.model.block import Block
from kbmatch.model.features import Feature
from kbmatch.model.smoothing import CORPUS

_GAIN = 6
_WORDS_A_LISTED_MENTION = 200


def gain_for_unlisted_types(block: Block, distributions: Floats) -> Feature:
    """The fitted weights rank such phrases well, but in a new domain they label too few."""
    chances, in_lower_case = distributions[:, :-1], np.isin(block.forms, [Form.TERM, Form.PHRASE])
    listed, rows = np.zeros(len(block.labels)), []
    for row in np.flatnonzero(in_lower_case):
        candidate = block.candidates[row]
        label = next((e.label for e in candidate.evidence if e.label and e.source != GUESSER), None)
        if label and not candidate.binding:
            listed[block.columns[label]] += 1
        elif not label and candidate.form is Form.TERM:
            rows.append(row)
    words = sum(len(parsed.sentence.tokens) for parsed in block.parsed)
    is_unlisted = listed[:-1] < words / _WORDS_A_LISTED_MENTION
    is_lower = chances[in_lower_case].sum(axis=0) > chances[block.forms == Form.NAME].sum(axis=0)
    gains = np.tile(math.log(_GAIN) * (is_unlisted & is_lower), (len(rows), 1))
    return Feature("no list covers the type", CORPUS, np.array(rows, int), gains, prior=1.0)
