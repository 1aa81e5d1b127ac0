"""Train on the published distant labels and score on the test sets. A rerun resumes.

No gold label trains a model or chooses a checkpoint. Dev scores serve only the learning curves.
"""

import argparse
import itertools
import json
from pathlib import Path

import msgspec
import torch
from msgspec.structs import replace

import pipelines
from benchmarks.common import ROOT, WORK, percentages, publish, record, results
from ner import TrainingConfig
from ner.model.folder import LOG_FILE, read_manifest
from pipelines.report.charts import line_chart

PUBLISHED = {
    "stage1": {"conll03": 75.61, "wikigold": 51.55, "webpage": 59.11, "twitter": 46.61},
    "bond": {
        "conll03": 81.48,
        "wikigold": 60.07,
        "webpage": 65.74,
        "twitter": 48.01,
        "bc5cdr": 78.7,
    },
    "coca": {"conll03": 82.7, "wikigold": 63.0, "webpage": 68.2, "twitter": 48.7, "bc5cdr": 79.6},
}
FIGURES = ("f1", "precision", "recall", "steps", "minutes", "threads")
METHODS = ("stage1", "bond", "coca", "robust")
# `stage1` is BOND's first stage. Coca's is shorter.
COCA_STAGE_ONE = {"coca-stage1": {"method": "coca", "stage2": {"steps": 0}}}
BY_NAME = {**{name: {"method": name} for name in METHODS}, **COCA_STAGE_ONE}
ABLATION_CHARTS = {"stage1": "stage1", "bond": "stage2"}


def configure(variant: str, setting: str, seed: int) -> TrainingConfig:
    """`variant` is a method or a config; `setting` is empty, or like `stage2.epsilon=0.5`."""
    fields = BY_NAME.get(variant) or TrainingConfig.load(variant)
    fields = msgspec.to_builtins(msgspec.convert(fields, TrainingConfig))
    if setting:
        path, _, value = setting.partition("=")
        table, _, key = path.rpartition(".")
        (fields[table] if table else fields)[key] = json.loads(value)
    return replace(msgspec.convert(fields, TrainingConfig), seed=seed, keep="last")


def measure(
    arguments: argparse.Namespace, dataset: str, variant: str, setting: str, seed: int
) -> None:
    key = "/".join([dataset, f"{variant} {setting}".strip(), str(seed)])
    if arguments.split == "test" and key in results("training") and not arguments.again:
        return
    folder, work = arguments.data / "benchmarks" / dataset, WORK / "training" / key
    model = pipelines.train(
        folder / "train.distant.conll",
        work,
        configure(variant, setting, seed),
        dev=folder / "dev.conll" if arguments.curves else None,
        device=arguments.device,
        resume=not arguments.again,
        force=arguments.again,
        stage_one_cache=WORK / "stage1",
    )
    gold = folder / f"{arguments.split}.conll"
    predicted = work.with_name(f"{seed}.{arguments.split}.conll")
    pipelines.predict(model, gold, predicted, device=arguments.device)
    manifest = read_manifest(model)
    lines = (model / LOG_FILE).read_text("utf-8").splitlines()
    events = map(json.loads, lines if arguments.curves else [])
    figures = {
        **percentages(pipelines.evaluate(gold, predicted)),
        "steps": manifest.steps,
        "minutes": round(manifest.seconds / 60, 1),
        "threads": torch.get_num_threads(),
        "curve": [(e["step"], round(100 * e["f1"], 1)) for e in events if e["event"] == "dev"],
    }
    print(key, arguments.split, figures)
    if arguments.split == "test" and not setting:
        record("training", key, figures)


def charts_of(variant: str) -> list[str]:
    """Each stage's ablations get a chart of their own, with the method that they vary."""
    if variant.startswith("ablation-"):
        return [ABLATION_CHARTS[TrainingConfig.load(variant.split()[0]).method]]
    return ["methods", ABLATION_CHARTS[variant]] if variant in ABLATION_CHARTS else ["methods"]


def write_table_and_curves() -> None:
    groups: dict[tuple[str, str], list[dict]] = {}
    for key, figures in results("training").items():
        dataset, variant, _ = key.split("/")
        groups.setdefault((dataset, variant), []).append(figures)
    rows, curves = [], {}
    for (dataset, variant), runs in groups.items():
        means = [f"{round(sum(run[name] for run in runs) / len(runs), 1):g}" for name in FIGURES]
        scores = [run["f1"] for run in runs]
        spread = f"{min(scores):g} to {max(scores):g}" if scores[1:] else ""
        published = PUBLISHED.get(variant, {}).get(dataset, "")
        rows.append([dataset, variant, *means, len(runs), spread, published])
        for name in charts_of(variant) if runs[0]["curve"] else []:
            chart = curves.setdefault((dataset, name), {})
            chart[variant.removeprefix("ablation-")] = runs[0]["curve"]
    header = ["Set", "Method", *(name.capitalize() for name in FIGURES), "Seeds"]
    header += ["Range of F1", "Published F1"]
    publish("methods.md", "methods", header, [row for row in rows if row[1] in BY_NAME])
    ablations = [row[1:6] for row in rows if row[1].startswith("ablation-")]
    publish("methods.md", "ablations", header[1:6], ablations)
    for (dataset, name), series in curves.items():
        image = ROOT / "docs" / "images" / f"curves-{dataset}-{name}.svg"
        image.write_text(line_chart(f"Dev F1 on {dataset}", series) + "\n", "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--sets", nargs="*", default=[])
    parser.add_argument(
        "--methods", nargs="+", default=METHODS, help="methods, or names of configs"
    )
    parser.add_argument("--seeds", nargs="+", type=int, default=[0])
    parser.add_argument(
        "--sweep", nargs="+", metavar=("SETTING", "VALUE"), help="stage1.steps 50 200"
    )
    parser.add_argument("--curves", action="store_true", help="also score on dev while training")
    parser.add_argument("--split", choices=["dev", "test"], default="test", help="dev is not kept")
    parser.add_argument("--again", action="store_true", help="replace finished runs")
    parser.add_argument("--device", default="auto")
    chosen = parser.parse_args()
    settings = (
        [f"{chosen.sweep[0]}={value}" for value in chosen.sweep[1:]] if chosen.sweep else [""]
    )
    for run in itertools.product(chosen.sets, chosen.methods, settings, chosen.seeds):
        measure(chosen, *run)
    write_table_and_curves()
