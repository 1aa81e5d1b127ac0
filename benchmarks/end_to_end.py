"""From raw words to a tagger with `bondner run`, scored beside its own labels."""

import argparse
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

import bondner
from benchmarks.common import CONLL_WITH_TEAMS, WORK, percentages, publish, record, results
from bondner import EntityType, LabelOptions, Scores, Sentence, TypeSet


@dataclass(frozen=True)
class Task:
    """`types` is a preset, or a file of the data's. `unscored` types are left out of the scores."""

    dataset: str
    types: str
    sources: Sequence[str] = ("slice", "builtin")
    unscored: Sequence[str] = ()
    descriptions_alone: bool = False
    language: str = "en"
    parts: Sequence[str] = ("train.gold", "dev")

    def file(self, data: Path, part: str) -> Path:
        return data / "benchmarks" / self.dataset / f"{part}.conll"

    def corpus(self, data: Path) -> list[Path]:
        """`run` reads only the words of a CoNLL file, never its tags."""
        return [self.file(data, part) for part in self.parts]

    def options(self, data: Path) -> LabelOptions:
        own = data / "types" / f"{self.types}.toml"
        types = TypeSet.load(own if own.exists() else self.types)
        if self.descriptions_alone:
            types = TypeSet({n: EntityType(kind.description) for n, kind in types.types.items()})
        dumps = (data / "wikidata" / f"{name}.nt.gz" for name in self.sources if name != "builtin")
        return LabelOptions(
            sources=[_gazetteer(list(dumps), self.language), "builtin"][-len(self.sources) :],
            types=types,
            language=self.language,
        )

    def score(self, gold: Iterable[Sentence], found: Iterable[Sentence]) -> Scores:
        def scored(sentence: Sentence) -> Sentence:
            spans = tuple(span for span in sentence.spans if span.label not in self.unscored)
            return replace(sentence, spans=spans)

        return bondner.score(zip(map(scored, gold), map(scored, found), strict=True))

    def score_model(self, model: Path, gold: Path) -> dict[str, float]:
        truth = list(bondner.read_labels(gold))
        return percentages(self.score(truth, bondner.Tagger.load(model).tag(truth)))


class ListsTask(Task):
    """A list of typed terms and one of untyped phrases, and nothing else."""

    def options(self, data: Path) -> LabelOptions:
        typed, untyped = (data / "terms" / name for name in self.sources)
        return LabelOptions(sources=[typed], undecided=[untyped])


MULTILINGUAL = ("slice", "multilingual", "builtin")
OTHERS = (
    "MISC",
    "OTH",
    *(kind + part for kind in ("PER", "ORG", "LOC", "OTH") for part in ("deriv", "part")),
)
TASKS = {
    "music": Task("music", "music", unscored=["misc"]),
    "music-descriptions": Task("music", "music", ["builtin"], ["misc"], descriptions_alone=True),
    "ai": Task("ai", "ai", unscored=["misc"]),
    "politics": Task("politics", "politics"),
    "mit-restaurant": Task("mit-restaurant", "mit-restaurant", ["builtin"]),
    "ncbi-disease": Task(
        "ncbi-disease", "biomedical", ["slice", "biomedical", "builtin"], ["Chemical"]
    ),
    "bc5cdr": ListsTask(
        "bc5cdr", "", ["bc5cdr-typed.tsv", "bc5cdr-untyped.txt"], parts=["train.gold"]
    ),
    "wikigold": Task("wikigold", "conll"),
    "conll03": Task("conll03", "conll"),
    "conll03-teams": Task("conll03", str(CONLL_WITH_TEAMS)),
    "conll02-es": Task(
        "conll02-es", "conll", MULTILINGUAL, OTHERS, language="es", parts=["train.gold"]
    ),
    "germeval14": Task("germeval14", "conll", ["builtin"], OTHERS, language="de", parts=["dev"]),
    "uner-zh": Task("uner-zh", "conll", MULTILINGUAL, OTHERS, language="zh", parts=["train.gold"]),
}


def _gazetteer(dumps: list[Path], language: str) -> Path:
    """One file, so that every extract's items find the slice's classes."""
    path = WORK / f"{'+'.join(dump.name.partition('.')[0] for dump in dumps)}.db"
    path = path if language == "en" else path.with_suffix(f".{language}.db")
    return (
        path
        if path.exists() or not dumps
        else bondner.build_gazetteer(path, dumps, language=language)
    )


def measure(name: str, data: Path, split: str) -> None:
    task, work = TASKS[name], WORK / "runs" / name
    model = bondner.run(task.corpus(data), work, task.options(data), force=True)
    truth, labels = map(bondner.read_labels, (task.corpus(data), work / "labels.jsonl"))
    figures = {
        "labels": percentages(task.score(truth, labels)),
        "tagger": task.score_model(model, task.file(data, split)),
    }
    print(name, split, figures, flush=True)
    if split == "test":
        record("end_to_end", name, figures)


def write_table() -> None:
    measured = results("end_to_end")
    rows = [
        [name, " + ".join(task.sources), r["labels"]["f1"], *r["tagger"].values()]
        for name, task in TASKS.items()
        if (r := measured.get(name))
    ]
    header = ["Task", "Sources", "Labels' F1", "Tagger's F1", "Precision", "Recall"]
    publish("quality.md", "end to end", header, rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", help=f"any of {', '.join(TASKS)}")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    arguments = parser.parse_args()
    for task_name in arguments.tasks:
        measure(task_name, arguments.data, arguments.split)
    write_table()
