import json
import shutil
import subprocess
import sys

import pytest
import torch

from corpora import BondnerError, Sentence
from ner import StageOne, Tagger, TrainingConfig, export_onnx, train
from ner.model.smoothing import SmoothedLinear
from tests.support import toy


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
    absent = [
        "torch",
        "transformers",
        "spacy",
        "sqlite_utils",
        "platformdirs",
        "faker",
        "wordfreq",
        "jinja2",
    ]
    light = f"import sys; sys.modules.update(dict.fromkeys({absent}))\n"
    light += "import pipelines.cli; pipelines.cli.main()"
    done = subprocess.run(
        [sys.executable, "-c", light, "redact", "onnx", "-"],
        input="it rains in Lima .",
        capture_output=True,
        text=True,
    )
    assert done.stdout == "it rains in [LOC] .\n", done.stderr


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
