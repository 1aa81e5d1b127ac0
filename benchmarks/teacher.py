"""`run` with a teacher, beside the plain recipe: `train --gold` on as many random answers.

A setting is POOL, or POOL/SENTENCES/NOISE. The teacher is the data's server of recorded answers.
"""

import argparse
import random
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import requests
from msgspec.structs import replace

import bondner
from benchmarks.common import ROOT, WORK, percentages, publish, record, results
from benchmarks.tasks import TASKS, PoolTask
from bondner import GuesserOptions, Sentence
from kbmatch.evidence.chat import placed
from pipelines.report.charts import line_chart
from pipelines.teaching.endpoint import Endpoint
from pipelines.teaching.prompt import Prompt

POOLS = ("ai", "music", "mit-restaurant", "recipes", "jobs", "threats", "personal")
TEST_SENTENCES = 1_200
PLOTTED = "recipes"


@contextmanager
def replaying(data: Path, pool: str, *flags: object) -> Iterator[str]:
    command = [
        sys.executable,
        data.parent / "replay.py",
        data / "answers" / f"{pool}.jsonl",
        *flags,
    ]
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.kill()


def pool_of(name: str, data: Path) -> list[Sentence]:
    task = PoolTask(TASKS[name].dataset, TASKS[name].types)
    return [Sentence.from_tokens(sentence.tokens) for sentence in task.sentences(data)]


def with_teacher(name: str, data: Path, url: str, budget: int, work: Path) -> Path:
    bondner.write_labels(pool_of(name, data), corpus := work / "pool.conll", force=True)
    # A new name keeps the answers of another setting out of this one's budget.
    guesser = GuesserOptions(url, model=str(uuid.uuid4()), budget=budget)
    options = TASKS[name].options(data)
    return bondner.run(
        corpus, work / "ours", options, guesser=guesser, force=True, allow_empty_types=True
    )


def plain_recipe(name: str, data: Path, url: str, budget: int, work: Path) -> Path:
    pool, prompt = pool_of(name, data), Prompt(TASKS[name].options(data).types)
    drawn = random.Random(0).sample(pool, min(budget, len(pool)))
    answers = Endpoint(url, str(uuid.uuid4()), prompt, False).ask([s.line for s in drawn])
    taught = [replace(s, spans=tuple(placed(s, answers.get(s.line) or []))) for s in drawn]
    bondner.write_labels(taught, gold := work / "answers.conll", force=True)
    return bondner.train([], work / "plain", gold=gold, resume=True)


def measure(setting: str, recipes: list[str], data: Path, split: str) -> None:
    name, budget, noise = (setting if "/" in setting else f"{setting}/200/0").split("/")
    key, task = f"{name}/{budget}/{noise}", TASKS[name]
    in_pool = {sentence.tokens for sentence in pool_of(name, data)} if split == "dev" else set()
    truth = [s for s in bondner.read_labels(task.file(data, split)) if s.tokens not in in_pool]
    (work := WORK / "teacher" / key).mkdir(parents=True, exist_ok=True)
    for recipe in recipes:
        with replaying(data, name, "--noise", noise) as url:
            model = RECIPES[recipe](name, data, url, int(budget), work)
        found = bondner.Tagger.load(model).tag(truth[:TEST_SENTENCES])
        figures = percentages(task.score(truth[:TEST_SENTENCES], found))
        print(key, recipe, split, figures, flush=True)
        if split == "test":
            record("teacher", f"{key}/{recipe}", figures)


def time_requests(data: Path, delay: float = 2) -> None:
    texts = [sentence.line for sentence in pool_of("jobs", data)]
    with replaying(data, "jobs", "--delay", delay) as url:
        prompt, start = Prompt(TASKS["jobs"].options(data).types), time.perf_counter()
        Endpoint(url, str(uuid.uuid4()), prompt, False).ask(texts)
        seconds = time.perf_counter() - start
        count = requests.get(url.replace("/v1", "/stats")).json()["requests"]
    print(f"{count} requests took {seconds:.0f} s, {seconds / count / delay:.0%} of one by one.")


def write_tables() -> None:
    scores = {key: figures["f1"] for key, figures in results("teacher").items()}
    settings = dict.fromkeys(key.rpartition("/")[0] for key in scores)
    rows = [
        [*setting.split("/"), *(scores.get(f"{setting}/{recipe}", "") for recipe in RECIPES)]
        for setting in settings
    ]
    rows.sort(key=lambda row: (row[2], row[1] != "200", int(row[1]), POOLS.index(row[0])))
    header = ["Pool", "Sentences asked", "Noise", "`run`", "Plain recipe"]
    publish("teacher.md", "teacher", header, rows)
    plotted = sorted((int(row[1]), *row[3:]) for row in rows if (row[0], row[2]) == (PLOTTED, "0"))
    lines = {
        title: [(row[0], row[column]) for row in plotted if row[column]]
        for column, title in enumerate(["bondner run", "plain recipe"], 1)
    }
    chart = line_chart(f"Test F1 on {PLOTTED}, by the sentences asked", lines, unit="")
    (ROOT / "docs" / "images" / "teacher.svg").write_text(chart, "utf-8")


RECIPES = {"ours": with_teacher, "plain": plain_recipe}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("settings", nargs="*", help=f"the pools are {', '.join(POOLS)}")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--recipe", choices=RECIPES, action="append")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument(
        "--time", action="store_true", help="time 1,000 sentences, at 2 s a request"
    )
    chosen = parser.parse_args()
    if chosen.time:
        time_requests(chosen.data)
    for one in chosen.settings:
        measure(one, chosen.recipe or list(RECIPES), chosen.data, chosen.split)
    write_tables()
