import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from msgspec.structs import replace
from safetensors.torch import load_file

import ner.fit.loop
from corpora import BondnerError, Sentence, Undecided, score, write_labels
from ner import Optimiser, StageOne, StageTwo, Tagger, TrainingConfig
from tests.support.commands import finish
from tests.support.toy import toy_sentences
from tests.support.training import events, weights

TRAIN, TEST = toy_sentences(200), toy_sentences(50, seed=1)
SHIPPED = sorted(path.stem for path in (Path(ner.__file__).parent / "configs").iterdir())


def f1(model):
    return score(zip(TEST, Tagger.load(model, "cpu").tag(TEST), strict=True)).f1


@pytest.mark.parametrize("method", ["stage1", "bond", "coca", "robust"])
def test_each_method_learns(fit, method):
    model = fit(method=method)
    assert f1(model) > 0.95
    assert bool(events(model, "round")) == (method != "stage1")
    assert set(events(model, "thresholds")[0]["thresholds"]) == {
        "O",
        "B-LOC",
        "I-LOC",
        "B-PER",
        "I-PER",
    }


def test_robust_learns_the_names_that_the_labeller_left_undecided(fit):
    def with_gaps(sentence):
        missed = [s for s in sentence.spans if sentence.text_of(s) in ("Oslo", "Lima", "Bo Tern")]
        return replace(
            sentence,
            spans=tuple(span for span in sentence.spans if span not in missed),
            undecided=tuple(Undecided(span.start, span.end, "unknown") for span in missed),
        )

    def finds(method):
        tagger = Tagger.load(fit(method, list(map(with_gaps, TRAIN)), method=method))
        return [entity.text for entity in tagger.entities("Bo Tern visited Lima .")]

    assert finds("robust") == ["Bo Tern", "Lima"]
    assert finds("stage1") == []


def test_a_seed_repeats_a_run(fit):
    first, again, other = (fit(str(n), seed=seed, max_steps=6) for n, seed in enumerate([1, 1, 2]))
    assert weights(first) == weights(again) != weights(other)


@pytest.mark.parametrize("step", [3, 6, 7])
@pytest.mark.parametrize(
    "settings",
    [
        {"method": "coca"},
        {"method": "robust"},
        {"method": "bond", "reinitialise": True, "regulariser": "mean-teacher"},
    ],
    ids=lambda settings: settings["method"],
)
def test_resuming_ends_with_the_same_weights_and_log(fit, interrupt_at, step, settings):
    second = {key: value for key, value in settings.items() if key != "method"}
    stages = {
        "stage1": StageOne(steps=6),
        "stage2": StageTwo(steps=6, round_steps=3, epsilon=0.1, **second),
    }
    whole = fit("whole", method=settings["method"], **stages)
    interrupt_at(step)
    with pytest.raises(KeyboardInterrupt):
        fit(method=settings["method"], **stages)
    with pytest.raises(BondnerError, match="--resume"):
        Tagger.load("model")
    resumed = fit(options={"resume": True}, method=settings["method"], **stages)
    assert weights(resumed) == weights(whole)
    assert events(resumed, "step") == events(whole, "step")


def test_resuming_refuses_other_settings_and_data(fit, interrupt_at):
    interrupt_at(2)
    with pytest.raises(KeyboardInterrupt):
        fit(max_steps=6)
    with pytest.raises(BondnerError, match="differs in seed, data"):
        fit(sentences=TEST, options={"resume": True}, max_steps=6, seed=3)


def test_a_checkpoint_runs_no_code(fit):
    class Trap:
        def __reduce__(self):
            return os.mkdir, ("sprung",)

    os.mkdir("model")
    torch.save({"format_version": 1, "identity": Trap()}, "model/checkpoint.pt")
    with pytest.raises(BondnerError, match="damaged"):
        fit(options={"resume": True})
    assert not os.path.exists("sprung")


def test_a_non_finite_loss_stops_training_and_keeps_a_good_checkpoint(fit):
    with pytest.raises(BondnerError, match="not finite"):
        fit(optimiser=Optimiser(learning_rate=1e30))
    saved = torch.load("model/checkpoint.pt")["weights"].values()
    assert all(weight.isfinite().all() for weight in saved)
    assert not os.path.exists("model/model.safetensors")


def test_a_finished_model_is_replaced_only_by_force(fit):
    first = weights(fit(max_steps=2))
    with pytest.raises(BondnerError, match="--force"):
        fit(max_steps=3)
    assert weights(fit(max_steps=2, options={"resume": True})) == first
    assert weights(fit(max_steps=3, options={"force": True})) != first


def test_dev_labels_choose_the_checkpoint(fit):
    ruinous = Optimiser(stage2_factor=3000)
    one_round = StageTwo(steps=4, round_steps=4)
    model = fit(
        method="coca",
        stage1=StageOne(steps=100),
        stage2=one_round,
        optimiser=ruinous,
        options={"dev": TEST},
    )
    curve = {event["step"]: event["f1"] for event in events(model, "dev")}
    assert list(curve) == [25, 50, 75, 100, 104]
    assert f1(model) == pytest.approx(max(curve.values()), abs=1e-3)
    assert max(curve.values()) > curve[104]


def test_methods_share_a_stage_one(fit):
    options = {"stage_one_cache": "shared"}
    stages = {"stage1": StageOne(steps=5), "stage2": StageTwo(steps=4)}
    fit("bond", method="bond", options=options, **stages)
    shared = fit("coca", method="coca", options=options, **stages)
    assert len(os.listdir("shared")) == 1
    assert weights(shared) == weights(fit("alone", method="coca", **stages))


def test_a_type_that_stage_one_never_gets_right_is_named(fit, caplog):
    contradicted = replace(TRAIN[0], spans=(replace(TRAIN[0].spans[0], label="SHIP"),))
    fit(sentences=[*TRAIN, contradicted], method="stage1")
    assert "learnt nothing of SHIP." in caplog.text


def test_labels_without_an_entity_are_refused(fit):
    with pytest.raises(BondnerError, match="no entity"):
        fit(sentences=[Sentence.from_tokens(["a"])])


def test_every_shipped_config_loads_and_a_misspelt_key_is_placed(write):
    assert len({repr(TrainingConfig.load(name)) for name in SHIPPED}) == len(SHIPPED)
    with pytest.raises(BondnerError, match=r"line 3: .*did you mean `epsilon`"):
        TrainingConfig.load(write("c.toml", "seed = 1\n[stage2]\nepsilom = 0.5\n"))


def test_training_imports_without_spacy_sqlite_or_http():
    barred = "sys.modules.update(dict.fromkeys(['spacy', 'sqlite_utils', 'SPARQLWrapper']))"
    subprocess.run(
        [sys.executable, "-c", f"import sys; {barred}; from ner import train"], check=True
    )


LAUNCHERS = {
    "torchrun": "torch.distributed.run --nproc-per-node 2 --rdzv-backend c10d "
    "--local-addr 127.0.0.1 --rdzv-endpoint 127.0.0.1:0",
    # Without MPI, only --multi_gpu starts several ranks. They need no GPU.
    "accelerate": "accelerate.commands.launch --multi_gpu --num_processes 2 --main_process_port 0",
}


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_two_ranks_train_one_good_model_with_the_same_thresholds(encoder, write, launcher):
    write_labels(TRAIN[:193], "labels.jsonl")  # The last batch leaves one rank no sentence.
    script = f"""
import os, pathlib, ner.fit.train, pipelines.cli
class Loop(ner.fit.train.Loop):
    def run(self, *arguments):
        super().run(*arguments)
        total = sum(w.sum() for w in self.student.weights.values()).item()
        seen = self.calibration.thresholds.tolist(), total
        pathlib.Path("rank" + os.environ["RANK"]).write_text(repr(seen))
ner.fit.train.Loop = Loop
config = ner.TrainingConfig(method="coca", encoder={encoder!r})
pipelines.train("labels.jsonl", "model", config, device="cpu")
"""
    command = [sys.executable, "-m", *LAUNCHERS[launcher].split(), write("ranks.py", script)]
    subprocess.run(command, check=True, timeout=200)
    assert Path("rank0").read_text() == Path("rank1").read_text()
    assert f1("model") > 0.95


@pytest.mark.cuda
@pytest.mark.parametrize("config", ["ablation-vat-stage2", "ablation-mean-teacher-stage1", None])
def test_training_on_cuda_learns(encoder, config):
    write_labels(TRAIN, "labels.jsonl")
    chosen = ["--config", config] if config else []
    done = finish("train", "labels.jsonl", "-o", "model", "--encoder", encoder, *chosen)
    assert "on cuda" in done.stderr
    assert f1("model") > 0.95
    assert load_file("model/model.safetensors")["classifier.weight"].dtype == torch.float32
    assert score(zip(TEST, Tagger.load("model", "cuda").tag(TEST), strict=True)).f1 > 0.95
