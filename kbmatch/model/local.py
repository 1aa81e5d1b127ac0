"""Features that mean something else in each domain, so that only a refit may weigh them."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from kbmatch.evidence.source import GUESSED_FORMS, Parsed
from kbmatch.model.block import Block
from kbmatch.model.features import Feature
from kbmatch.text.language import Language

TRUSTED = "trusted sentences"


def local_features(block: Block) -> Iterator[Feature]:
    """Give how common each type is, and the parts of speech at a span's borders."""
    rows, types = np.arange(len(block.candidates)), block.labels[:-1]
    for label, unit in zip(types, 2 * np.eye(len(types), dtype=np.float32), strict=True):
        values = np.broadcast_to(unit, (len(rows), len(types)))
        yield Feature(f"{TRUSTED}: {label}", TRUSTED, rows, values)
    found = defaultdict(list)
    for row in np.flatnonzero(np.isin(block.forms, GUESSED_FORMS)):
        one = block.candidates[row]
        edges = {"before": one.start - 1, "first": one.start, "last": one.end - 1, "after": one.end}
        for edge, index in edges.items():
            word_class = _word_class(block.parsed[one.place], index, block.context.language)
            found[f"{TRUSTED}: {edge} {word_class}"].append(row)
    for name, some in found.items():
        yield Feature(name, TRUSTED, np.array(some), np.ones(len(some), np.float32))


def _word_class(parsed: Parsed, index: int, language: Language) -> str:
    tokens = parsed.sentence.tokens
    if not 0 <= index < len(tokens) or not tokens[index][:1].isalnum():
        return "mark"
    word = tokens[index].lower()
    if word in language.articles:
        return "article"
    return ("small " if word in language.function_words else "") + parsed.analysis.pos[index]
