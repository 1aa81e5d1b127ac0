"""From raw words to a tagger with `bondner run`, scored beside its own labeller."""

import argparse
from pathlib import Path

import pipelines
from benchmarks.common import WORK, percentages, publish, record, results
from gazetteers import TypeSet, WikidataOptions
from kbmatch import LabelOptions
from ner.model.folder import read_manifest

# Each run's data set, the files whose words it trains on, its sources and its type set.
RUNS = {
    "wikigold-endpoint": ("wikigold", ["train.gold"], ["wikidata", "builtin"], "conll"),
    "conll03": ("conll03", ["train.gold"], ["slice", "builtin"], "conll"),
    "politics": ("politics", ["train.gold", "dev"], ["slice"], "politics"),
}


def measure(name: str, data: Path, endpoint: str, split: str) -> None:
    dataset, parts, sources, types = RUNS[name]
    folder, work = data / "benchmarks" / dataset, WORK / "runs" / name
    options = LabelOptions(
        sources=[data / "wikidata" / "slice.nt.gz" if s == "slice" else s for s in sources],
        types=TypeSet.load(types),
        wikidata=WikidataOptions(endpoint, "benchmark on loopback", work / "cache.db"),
    )
    # `run` reads only the words of a CoNLL file, never its tags.
    model = pipelines.run([folder / f"{part}.conll" for part in parts], work, options, force=True)
    gold = folder / f"{split}.conll"
    labelled, predicted = work / f"{split}-labelled.conll", work / f"{split}-predicted.conll"
    pipelines.label(gold, labelled, options)
    pipelines.predict(model, gold, predicted)
    manifest = read_manifest(model)
    figures = {
        "labeller": percentages(pipelines.evaluate(gold, labelled)),
        "tagger": percentages(pipelines.evaluate(gold, predicted)),
        "steps": manifest.steps,
    }
    print(name, split, figures, f"{manifest.seconds / 60:.0f} min")
    if split == "test":
        record("end_to_end", name, figures)


def write_table() -> None:
    rows = [
        [
            RUNS[name][0],
            " + ".join(RUNS[name][2]),
            r["labeller"]["f1"],
            *r["tagger"].values(),
            r["steps"],
        ]
        for name, r in results("end_to_end").items()
    ]
    header = ["Set", "Sources", "Labeller F1", "Tagger F1", "Precision", "Recall", "Steps"]
    publish("quality.md", "end to end", header, rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", help=f"any of {', '.join(RUNS)}")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--endpoint", default="http://127.0.0.1:7878/query")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    arguments = parser.parse_args()
    for run in arguments.runs:
        measure(run, arguments.data, arguments.endpoint, arguments.split)
    write_table()
