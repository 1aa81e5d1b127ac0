"""Running the guesser's models quickly."""

import numpy as np
import pytest
import torch
from transformers import BertConfig, BertModel

from ner.model.devices import needs_int8
from ner.pretrained.int8 import Int8Linear
from ner.pretrained.loading import Runner


class Tokenizer:
    pad_token_id = 0


def encoder(width):
    torch.manual_seed(0)
    shape = {"hidden_size": width, "intermediate_size": width, "num_attention_heads": 2}
    return BertModel(BertConfig(vocab_size=50, num_hidden_layers=2, **shape)).eval()


def last_states(model, inputs, batch):
    lengths = inputs["attention_mask"].sum(dim=1)
    return model(**inputs).last_hidden_state[range(len(batch)), lengths - 1]


def rows_and_states(model):
    chance = np.random.default_rng(0)
    rows = [chance.integers(1, 50, length).tolist() for length in chance.integers(2, 30, 60)]
    with torch.no_grad():
        return rows, np.stack([model(torch.tensor([r])).last_hidden_state[0, -1] for r in rows])


def test_batches_by_length_give_each_row_its_own_answer():
    rows, alone = rows_and_states(model := encoder(32))
    assert Runner(Tokenizer, model).run(rows, last_states) == pytest.approx(alone, abs=1e-4)


@pytest.mark.skipif(not needs_int8(torch.device("cpu"), 256), reason="this processor has no need")
def test_eight_bits_change_the_answers_little():
    rows, exact = rows_and_states(model := encoder(256))
    rounded = Runner(Tokenizer, model).run(rows, last_states)
    assert any(isinstance(part, Int8Linear) for part in model.modules())
    assert np.abs(rounded - exact).mean() < 0.02 * exact.std()
