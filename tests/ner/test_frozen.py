import pytest
import torch

import ner.fit.loop
from ner import StageOne, StageTwo, TrainingConfig
from ner.data.tagset import TagSet
from ner.data.windows import Padded
from ner.fit.frozen import FrozenOutputs
from ner.model.encoder import Vocabulary, frozen_layers, inputs_of, new_model
from tests.support.toy import toy_sentences


@pytest.mark.parametrize("family", ["encoder", "roberta"])
def test_stored_outputs_give_the_same_logits_without_running_the_frozen_layers(family, request):
    config = TrainingConfig(encoder=request.getfixturevalue(family))
    vocabulary, model = Vocabulary.load(config), new_model(config, TagSet(["LOC"])).eval()
    cutter, sentences = vocabulary.cutter(), toy_sentences(40)
    *stored, new = [
        window for start in range(12) for window in cutter.cut(sentences[start : 2 * start + 1])
    ]
    batches = [Padded.of(some, vocabulary.pad_id) for some in (stored[::-2], [stored[0], new])]

    def logits(batch):
        return model(**inputs_of(batch, model.device)).logits[batch.mask > 0]

    expected, calls = list(map(logits, batches)), []
    FrozenOutputs(model, stored, vocabulary.pad_id)
    frozen_layers(model)[0].attention.register_forward_hook(lambda *_: calls.append(1))

    for batch, wanted, runs in zip(batches, expected, (0, 1), strict=True):
        torch.testing.assert_close(logits(batch), wanted)
        assert len(calls) == runs


@pytest.mark.parametrize(
    ("settings", "is_stored"),
    [
        ({}, True),
        ({"stage1": StageOne(epochs=1)}, False),
        ({"frozen_share": 0}, False),
        ({"freeze_embeddings": False}, False),
    ],
)
def test_outputs_are_stored_only_if_they_never_change_and_serve_again(
    fit, monkeypatch, settings, is_stored
):
    made = []
    monkeypatch.setattr(ner.fit.loop, "FrozenOutputs", lambda *parts: made.append(parts))
    usual = {"stage1": StageOne(epochs=2), "stage2": StageTwo(steps=0)}
    fit(sentences=toy_sentences(40), **usual | settings)
    assert bool(made) == is_stored
