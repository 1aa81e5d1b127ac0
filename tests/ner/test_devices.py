"""What a GPU or several ranks need, as far as a CPU can show it."""

import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from bondner import BondnerError, Tagger, TrainingConfig, write_labels
from ner.data.windows import Window
from ner.fit.scale import Scale
from ner.model import devices
from ner.model.network import Batcher, Network, log_probabilities
from tests.support.toy import toy_sentences


def corpus(sentences):
    """With four sentences a window."""
    return SimpleNamespace(
        sentence_count=sentences,
        parts=[range(sentences // 4)],
        windows_holding=lambda count: max(1, round(count / 4)),
    )


def test_batches_give_every_rank_work_and_a_gpu_sees_all_of_a_large_corpus():
    config, small, large = TrainingConfig(), corpus(1_000), corpus(500_000)
    assert Scale.of(config, small, 1, on_gpu=True).applied(config, small) == config
    assert Scale.of(config, large, 1, on_gpu=False).applied(config, large) == config
    assert Scale.of(config, small, 7, on_gpu=False).applied(config, small).batch_size == 32
    scaled = Scale.of(config, large, 1, on_gpu=True).applied(config, large)
    assert (scaled.batch_size, scaled.stage1.steps, scaled.stage2.steps) == (64, 7813, 3906)


def test_three_ranks_train_with_a_gradient_scaler_though_one_has_no_window(encoder, write):
    write_labels(toy_sentences(200), "labels.jsonl")
    script = f"""
import torch, bondner, ner.fit.train as training
def start(device, plain=training.start_accelerator):
    accelerator = plain(device)
    accelerator.scaler = torch.amp.GradScaler("cpu")
    return accelerator
training.start_accelerator = start
config = bondner.TrainingConfig(method="stage1", encoder={encoder!r}, batch_size=2, max_steps=100)
bondner.train("labels.jsonl", "model", config, device="cpu")
"""
    launcher = (
        "--nproc-per-node 3 --rdzv-backend c10d --local-addr 127.0.0.1 --rdzv-endpoint 127.0.0.1:0"
    )
    command = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        *launcher.split(),
        write("ranks.py", script),
    ]
    subprocess.run(command, check=True, timeout=200)
    assert [e.label for e in Tagger.load("model").entities("it rains in Lima .")] == ["LOC"]


def test_a_batch_ends_where_it_would_need_too_much_padding():
    lengths, batches = [5, 20, 19, 18, 10, 20], []
    results = Batcher(most_padding=2).map(lambda rows: batches.append(rows) or rows, lengths)
    assert [[lengths[row] for row in rows] for rows in batches] == [[20, 20, 19], [18], [10], [5]]
    assert results == [0, 1, 2, 3, 4, 5]


def test_the_batch_is_halved_until_it_fits():
    def run(batch):
        if batch.ids.size > 100:
            raise MemoryError
        return np.zeros((len(batch.heads), 2), np.float32)

    network = Network(run)
    assert len(log_probabilities(network, [Window(range(10), [1], [2])] * 50, 0)) == 50
    assert network.batcher.subwords == 64
    with pytest.raises(BondnerError, match="out of memory"):
        log_probabilities(network, [Window(range(200), [1], [2])], 0)


def test_a_lack_of_memory_is_no_damaged_model(model, monkeypatch):
    def fail(*_):
        raise torch.OutOfMemoryError("CUDA out of memory")

    monkeypatch.setattr("ner.model.encoder.load_trained", fail)
    with pytest.raises(BondnerError, match="too little memory"):
        Tagger.load(model)


def test_a_wrong_device_stops_a_run_before_it_labels(bondner, write):
    done = bondner(
        "run", write("a.txt", "In Oslo."), "-o", "out", "--device", "cuda:9", "--guesser", "off"
    )
    assert "no CUDA device" in done.err
    assert not Path("out").exists()


@pytest.mark.skipif(torch.cuda.is_available() or os.name != "posix", reason="needs no usable GPU")
def test_a_gpu_that_torch_cannot_use_gets_a_warning(write, monkeypatch, caplog):
    write("bin/nvidia-smi", "#!/bin/sh\necho GPU 0").chmod(0o755)
    monkeypatch.setenv("PATH", str(Path("bin").resolve()))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(devices, "has_unused_gpu", devices.has_unused_gpu.__wrapped__)
    assert devices.choose_device("auto").type == "cpu"
    assert "There is a GPU" in caplog.text
