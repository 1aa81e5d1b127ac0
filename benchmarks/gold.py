"""What gold sentences add, and whether `sample` picks better ones than chance does."""

import argparse
import random
from pathlib import Path
from statistics import fmean

import bondner
from benchmarks.common import WORK, publish, record, results
from benchmarks.tasks import TASKS
from bondner import Sentence, TrainingConfig

GOLD_SENTENCES = 100
SAMPLED = 50
SEEDS = range(3)


def _file(name: str, sentences: list[Sentence]) -> Path:
    bondner.write_labels(sentences, path := WORK / "gold" / f"{name}.conll")
    return path


def measure(name: str, data: Path, split: str, alone: bool) -> None:
    task, key = TASKS[name], f"{name}/{'alone' if alone else 'both'}"
    truth = list(bondner.read_labels(task.file(data, "train.gold")))
    gold = _file(name, random.Random(0).sample(truth, GOLD_SENTENCES))
    work = WORK / "gold" / key
    if alone:
        model = bondner.train([], work, gold=gold, force=True)
    else:
        model = bondner.run(task.corpus(data), work, task.options(data), gold=gold, force=True)
    figures = {
        "f1": task.score_model(model, task.file(data, split))["f1"],
        "reproduced": task.score_model(model, gold)["recall"],
    }
    print(key, split, figures, flush=True)
    if split == "test":
        record("gold", key, figures)


def compare_samples(name: str, data: Path) -> None:
    """Train the finished run of `benchmarks.end_to_end` further, on 50 sentences of its corpus."""
    task, run = TASKS[name], WORK / "runs" / name
    truth = {sentence.tokens: sentence for sentence in bondner.read_labels(task.corpus(data))}
    chosen = bondner.sample(
        run / "labels.jsonl", WORK / "gold" / "sample.jsonl", SAMPLED, model=run
    )
    for how in ("sample", "random"):
        scores = []
        for seed in SEEDS:
            drawn = (
                chosen
                if how == "sample"
                else random.Random(seed).sample(list(truth.values()), SAMPLED)
            )
            gold = _file(f"{name}-{how}", [truth[sentence.tokens] for sentence in drawn])
            config = TrainingConfig(encoder=str(run), seed=seed, gold_steps=20)
            model = bondner.train(
                [], WORK / "gold" / f"{name}-{how}", config, gold=gold, force=True
            )
            scores.append(task.score_model(model, task.file(data, "test"))["f1"])
        words = sum(len(sentence.tokens) for sentence in drawn)
        print(name, how, scores, words, flush=True)
        record("sampling", f"{name}/{how}", {"scores": scores})


def write_tables() -> None:
    measured, distant = results("gold"), results("end_to_end")
    rows = [
        [
            name,
            distant.get(name, {}).get("tagger", {}).get("f1", ""),
            measured.get(f"{name}/alone", {}).get("f1", ""),
            *both.values(),
        ]
        for name in TASKS
        if (both := measured.get(f"{name}/both"))
    ]
    header = ["Task", "Distant labels alone", "Gold alone", "Both", "Gold entities reproduced"]
    publish("quality.md", "gold", header, rows)
    rows = [
        [*key.split("/"), f"{fmean(own['scores']):.1f}", ", ".join(map(str, own["scores"]))]
        for key, own in results("sampling").items()
    ]
    publish("quality.md", "sampling", ["Task", "Chosen by", "Mean F1", "Each seed"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["both", "alone", "sampling"])
    parser.add_argument("tasks", nargs="*", help=f"any of {', '.join(TASKS)}")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    chosen = parser.parse_args()
    for task_name in chosen.tasks:
        if chosen.what == "sampling":
            compare_samples(task_name, chosen.data)
        else:
            measure(task_name, chosen.data, chosen.split, chosen.what == "alone")
    write_tables()
