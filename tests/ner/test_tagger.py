import json
import shutil

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from corpora import BondnerError, Sentence
from ner import Tagger, TrainingConfig, export_onnx, train
from ner.config import StageOne
from ner.encoder import Vocabulary
from ner.smoothing import SmoothedLinear
from tests.support import toy


@pytest.fixture(scope="module")
def roberta(tmp_path_factory):
    return toy.save_encoder(tmp_path_factory.mktemp("roberta"), "roberta")


@pytest.fixture(scope="module", params=["encoder", "roberta"])
def vocabulary(request):
    return Vocabulary.load(
        TrainingConfig(encoder=request.getfixturevalue(request.param), max_length=16)
    )


@given(
    st.lists(
        st.text(max_size=30) | st.sampled_from(["Oslo", "\u200b", "[SEP]", "</s>"]), max_size=40
    )
)
def test_every_word_has_one_head_in_a_window_that_fits(vocabulary, words):
    cutter = vocabulary.cutter()
    windows = list(cutter.cut(words))
    alone = [next(cutter.cut([word])).ids[1] for word in words]
    assert [window.ids[head] for window in windows for head in window.heads] == alone
    assert all(len(window.ids) <= 16 for window in windows)
    assert all(window.ids.count(vocabulary.tokenizer.sep_token_id) == 1 for window in windows)


def test_words_get_the_subwords_that_they_have_in_running_text(vocabulary):
    (window,) = vocabulary.cutter().cut(["in", "Oslo"])
    assert window.ids == vocabulary.tokenizer(" in Oslo")["input_ids"]


def test_windows_overlap(encoder):
    windows = list(
        Vocabulary.load(TrainingConfig(encoder=encoder, max_length=16)).cutter().cut(["a"] * 40)
    )
    assert all(window.heads[0] > 1 for window in windows[1:])
    assert all(window.heads[-1] < len(window.ids) - 2 for window in windows[:-1])


@pytest.mark.parametrize("before", [["a", "\u200b"], ["in"] * 600], ids=["invisible", "long"])
def test_the_last_word_gets_its_own_label(model, before):
    (tagged,) = Tagger.load(model).tag([Sentence.from_tokens([*before, "Oslo"])])
    assert (tagged.spans[-1].start, tagged.spans[-1].label) == (len(before), "LOC")


def test_entities_have_offsets_and_scores(model):
    text = "Ada  Quill visited Oslo.\n\n" * 1000
    entities = Tagger.load(model).entities(text)
    assert [(text[e.start : e.end], e.label) for e in entities] == [
        ("Ada  Quill", "PER"),
        ("Oslo", "LOC"),
    ] * 1000
    assert all(0.5 < entity.score <= 1 for entity in entities)


@pytest.mark.parametrize("strategy", ["simple", "first"])
def test_transformers_pipeline_finds_entities(roberta, strategy):
    from transformers import pipeline

    config = TrainingConfig(encoder=roberta, stage1=StageOne(steps=300))
    folder = train(toy.toy_sentences(200), "model", config, device="cpu")
    found = pipeline("ner", str(folder), aggregation_strategy=strategy)("Ada Quill visited Delhi .")
    assert [(e["word"].strip(), e["entity_group"]) for e in found] == [
        ("Ada Quill", "PER"),
        ("Delhi", "LOC"),
    ]


def test_an_onnx_export_tags_alike(model):
    def spans(folder):
        tagged = Tagger.load(folder).tag(toy.toy_sentences(30, seed=2))
        return [
            (span.start, span.end, span.label) for sentence in tagged for span in sentence.spans
        ]

    assert spans(export_onnx(model, "onnx")) == spans(model)


def test_smoothing_keeps_the_function_and_evens_out_a_large_channel():
    torch.manual_seed(0)
    linear, inputs = torch.nn.Linear(32, 4), torch.randn(200, 32)
    inputs[:, 3] = 50 + 16 * inputs[:, 3]
    smoothed = SmoothedLinear(linear, inputs)
    assert torch.allclose(smoothed(inputs), linear(inputs), atol=1e-4)
    sizes = ((inputs - smoothed.centre) / smoothed.spread).abs().amax(dim=0)
    assert sizes.max() < 5 * sizes.median()


def test_a_damaged_or_newer_model_is_named(model, write):
    shutil.copytree(model, "copy")
    write("copy/model.safetensors", b"junk")
    with pytest.raises(BondnerError, match="damaged"):
        Tagger.load("copy")
    write("copy/bondner.json", json.dumps({"format_version": 99}))
    with pytest.raises(BondnerError, match="Upgrade"):
        Tagger.load("copy")


def test_a_model_folder_runs_no_code(model, write, tmp_path):
    shutil.copytree(model, "copy")
    config = json.loads((model / "config.json").read_text())
    classes = {"AutoConfig": "trap.A", "AutoModelForTokenClassification": "trap.B"}
    write("copy/config.json", json.dumps(config | {"model_type": "trap", "auto_map": classes}))
    write("copy/trap.py", f"open({str(tmp_path / 'sprung')!r}, 'w')")
    with pytest.raises(BondnerError):
        Tagger.load("copy")
    assert not (tmp_path / "sprung").exists()
