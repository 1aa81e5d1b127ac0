"""Other people's taggers: Hugging Face token classifiers, and GLiNER."""

from collections.abc import Callable
from typing import Any

from transformers import AutoModelForTokenClassification, pipeline

from corpora import BondnerError
from corpora.runtime import missing_extra
from ner.model.devices import choose_device
from ner.model.encoder import loading
from ner.model.tagger import Entity
from ner.pretrained.loading import load

Tag = Callable[[list[str]], list[list[Entity]]]

_OVERLAP_SUBWORDS = 16
# The label model weighs a score, so it should see the doubtful entities too.
_LEAST_SCORE = 0.3


def token_classifier(name: str, device: str, offline: bool) -> Tag:
    tokenizer, model = load(AutoModelForTokenClassification, "a tagger", name, device, offline)
    if model.config.id2label[0] == "LABEL_0":
        raise BondnerError(f"{name} is not a tagger: it names no labels")
    longest = min(tokenizer.model_max_length, model.config.max_position_embeddings - 2)
    tokenizer.model_max_length = longest
    tag = pipeline(
        "token-classification",
        model=model.float(),
        tokenizer=tokenizer,
        device=model.device,
        aggregation_strategy="first",
        stride=min(_OVERLAP_SUBWORDS, longest // 4),
    )
    return lambda texts: [_entities(text, tag(text), "entity_group") for text in texts]


def gliner_tagger(name: str, labels: list[str], device: str, offline: bool) -> Tag:
    try:
        from gliner import GLiNER
    except ImportError:
        raise missing_extra("--kb gliner:", "gliner") from None
    with loading(name):
        model = GLiNER.from_pretrained(name, local_files_only=offline)
    model.to(choose_device(device)).eval()
    return lambda texts: [
        _entities(text, model.predict_entities(text, labels, threshold=_LEAST_SCORE), "label")
        for text in texts
    ]


def _entities(text: str, found: Any, label_key: str) -> list[Entity]:
    entities = []
    for one in found:
        words = text[one["start"] : one["end"]].lstrip()
        start = one["end"] - len(words)
        entities.append(Entity(words, one[label_key], start, one["end"], float(one["score"])))
    return entities
