"""Check training and prediction on a device against the CPU, and then time them.

The encoder has roberta-base's shape and random weights, so nothing is downloaded, and spaCy is
not needed. A process can train on one device only, so each job has its own.
"""

import argparse
import json
import multiprocessing
import os
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import ner
from benchmarks.common import publish
from benchmarks.training_speed import BATCH, reference, save_encoder, write_corpus
from corpora import read_labels

METHODS = ("stage1", "bond", "coca", "robust")
CHECKED_STEPS = 12
# Sixteen-bit products keep two or three digits.
TOLERANCE = 0.05


def apart(function: Callable, *arguments: object):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def losses(folder: Path, method: str, device: str, stop_at: int | None = None) -> list[float]:
    """Train a few steps. With `stop_at`, break off after that step, and resume."""
    from ner.fit.loop import Loop

    output = folder / f"{method}-{device.replace(':', '')}-{stop_at}"
    config = ner.TrainingConfig(
        method=method, encoder=str(folder / "still"), max_steps=CHECKED_STEPS
    )

    def train() -> None:
        ner.train(read_labels(folder / "few.conll"), output, config, device=device, resume=True)

    if stop_at:
        after_step = Loop._after_step

        def break_off(loop: Loop, *arguments: object) -> None:
            after_step(loop, *arguments)
            if loop._state.taken == stop_at:
                if loop._unread:
                    loop._read_results()
                loop._snapshot().save(output / "checkpoint.pt")
                raise KeyboardInterrupt

        Loop._after_step = break_off
        with suppress(KeyboardInterrupt):
            train()
        Loop._after_step = after_step
    train()
    events = map(json.loads, (output / "training.jsonl").read_text().splitlines())
    return [event["loss"] for event in events if event["event"] == "step"]


def all_losses(folder: Path, device: str) -> dict[str, list[float]]:
    found = {method: losses(folder, method, device) for method in METHODS}
    return found | {"robust, resumed": losses(folder, "robust", device, CHECKED_STEPS // 2)}


def word_scores(folder: Path, device: str) -> np.ndarray:
    tagger = ner.Tagger.load(folder / "robust-cpu-None", device)
    return np.exp(np.concatenate([s for _, s in tagger._scored(read_labels(folder / "few.conll"))]))


def check(folder: Path, device: str) -> bool:
    on_cpu, on_device = (apart(all_losses, folder, name) for name in ("cpu", device))
    gaps = {
        f"{name}: losses": np.abs(np.subtract(found, expected)).max() / max(expected)
        for name, found in on_device.items()
        for expected in [on_cpu[name.partition(",")[0]]]
    }
    expected, found = (apart(word_scores, folder, name) for name in ("cpu", device))
    gaps["prediction: probabilities"] = np.abs(found - expected).max()
    for name, gap in gaps.items():
        print("ok  " if gap <= TOLERANCE else "FAIL", f"{name} differ by {gap:.4f}")
    return max(gaps.values()) <= TOLERANCE


def seconds_for(job: str, folder: Path, device: str, amount: int) -> float:
    """Time a job at two sizes, so that its start-up drops out."""
    import transformers

    labels, encoder, model = (
        folder / "many.conll",
        str(folder / "encoder"),
        folder / "robust-cpu-None",
    )
    sentences = list(read_labels(labels))

    def run(size: int) -> float:
        start, some = time.perf_counter(), sentences[: size * BATCH]
        if job == "train":
            config = ner.TrainingConfig(
                method="bond", encoder=encoder, max_steps=size, batch_size=BATCH
            )
            ner.train(sentences, folder / "timed", config, device=device, force=True)
        elif job == "reference":
            reference(str(labels), encoder, size, device)
        elif job == "predict":
            list(ner.Tagger.load(model, device).tag(some))
        else:
            tagger = transformers.pipeline(
                "ner", str(model), aggregation_strategy="simple", device=device
            )
            tagger(sorted((sentence.text for sentence in some), key=len), batch_size=32)
        return time.perf_counter() - start

    run(2)
    return run(amount + 2) - run(2)


def peak_flops(device: str) -> float:
    """Measure a large matrix product, in the precision that training uses."""
    import torch

    is_cpu = device == "cpu"
    size, kind = (1024, torch.float32) if is_cpu else (8192, torch.bfloat16)
    matrix, best = torch.randn(size, size, dtype=kind, device=device), np.inf
    for _ in range(10):
        start = time.perf_counter()
        (matrix @ matrix)[0, 0].item()
        best = min(best, time.perf_counter() - start)
    return 2 * size**3 / best


def time_jobs(folder: Path, device: str, steps: int, layers: int) -> list[list[str]]:
    sentences = list(read_labels(folder / "many.conll"))
    words = steps * BATCH * np.mean([len(sentence.tokens) for sentence in sentences])
    forward, peak = 2 * layers * 12 * 768**2, apart(peak_flops, device)
    rows = []
    # A step is three passes, and in half of the steps the teacher makes a fourth.
    for passes, jobs in (
        (3.5, {"reference": "BOND's plain loop", "train": "`train --method bond`"}),
        (1, {"pipeline": "`transformers.pipeline`", "predict": "`predict`"}),
    ):
        speeds = {
            title: words / apart(seconds_for, job, folder, device, steps)
            for job, title in jobs.items()
        }
        base = next(iter(speeds.values()))
        rows += [
            [
                title,
                f"{speed:,.0f}",
                f"{speed * passes * forward / peak:.0%}",
                f"{speed / base:.1f}",
            ]
            for title, speed in speeds.items()
        ]
    return rows


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--steps", type=int, default=400, help="batches of 16 sentences to time")
    parser.add_argument("--layers", type=int, default=12)
    chosen = parser.parse_args()
    os.environ["HF_HUB_OFFLINE"] = "1"
    with TemporaryDirectory() as scratch:
        work = Path(scratch)
        save_encoder(work / "encoder", num_hidden_layers=chosen.layers)
        # Devices draw different random numbers, so the checked encoder has no dropout.
        still = {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}
        save_encoder(work / "still", num_hidden_layers=chosen.layers, **still)
        write_corpus(work / "few.conll", 2_000)
        write_corpus(work / "many.conll", 20 * BATCH * (chosen.steps + 2))
        if not check(work, chosen.device):
            raise SystemExit(1)
        table = time_jobs(work, chosen.device, chosen.steps, chosen.layers)
    header = ["", "Words a second", "Share of peak FLOPs", "Times as fast"]
    if chosen.device.startswith("cuda"):
        publish("speed.md", "gpu", header, table)
    else:
        print(header, *table, sep="\n")
