"""The labelling tasks: each one's corpus, types and sources."""

import dataclasses
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

import bondner
from benchmarks.common import CONLL_WITH_TEAMS, WORK, percentages
from bondner import EntityType, LabelOptions, Scores, Sentence, TypeSet

LEFT_OUT = Path(__file__).parent / "results" / "left_out"
"""For each domain, the label model's weights as fitted without it."""


@dataclass(frozen=True)
class Task:
    """`types` is a preset, or a file of the data's, of which `only` may choose some.

    `unscored` types are left out of the scores.
    """

    dataset: str
    types: str
    sources: Sequence[str] = ("slice", "builtin")
    unscored: Sequence[str] = ()
    descriptions_alone: bool = False
    language: str = "en"
    parts: Sequence[str] = ("train.gold", "dev")
    only: Sequence[str] = ()

    def file(self, data: Path, part: str) -> Path:
        return data / "benchmarks" / self.dataset / f"{part}.conll"

    def corpus(self, data: Path) -> list[Path]:
        """`run` reads only the words of a CoNLL file, never its tags."""
        return [self.file(data, part) for part in self.parts]

    def sentences(self, data: Path) -> list[Sentence]:
        """Give the corpus with its gold labels."""
        return list(bondner.read_labels(self.corpus(data)))

    @property
    def weights(self) -> Path | None:
        path = LEFT_OUT / f"{self.dataset}.json"
        return path if path.exists() else None

    def options(self, data: Path) -> LabelOptions:
        own = data / "types" / f"{self.types}.toml"
        types = TypeSet.load(own if own.exists() else self.types)
        if self.only:
            types = TypeSet({name: types.types[name] for name in self.only})
        if self.descriptions_alone:
            types = TypeSet({n: EntityType(kind.description) for n, kind in types.types.items()})
        dumps = (data / "wikidata" / f"{name}.nt.gz" for name in self.sources if name != "builtin")
        return LabelOptions(
            sources=[_gazetteer(list(dumps), self.language), "builtin"][-len(self.sources) :],
            types=types,
            language=self.language,
            label_model=self.weights,
        )

    def score(self, gold: Iterable[Sentence], found: Iterable[Sentence]) -> Scores:
        def scored(sentence: Sentence) -> Sentence:
            spans = (span for span in sentence.spans if not self.only or span.label in self.only)
            return replace(sentence, spans=tuple(s for s in spans if s.label not in self.unscored))

        return bondner.score(zip(map(scored, gold), map(scored, found), strict=True))

    def score_model(self, model: Path, gold: Path) -> dict[str, float]:
        truth = list(bondner.read_labels(gold))
        return percentages(self.score(truth, bondner.Tagger.load(model).tag(truth)))


class ListsTask(Task):
    """A list of typed terms and one of untyped phrases, and nothing else."""

    def options(self, data: Path) -> LabelOptions:
        typed, untyped = (data / "terms" / name for name in self.sources)
        return LabelOptions(sources=[typed], undecided=[untyped], label_model=self.weights)


class PoolTask(Task):
    """The corpus is the sentences that a chat model has answered, without its answers."""

    def sentences(self, data: Path) -> list[Sentence]:
        whole, pool = super().sentences(data), data / "answers" / f"{self.dataset}.jsonl"
        return [
            whole[json.loads(line)["sentence"]] for line in pool.read_text("utf-8").splitlines()
        ]


# The guesser asks about a phrase where it first occurs, so its answers about dev serve again.
DEV_FIRST = ("dev", "train.gold")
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
    "mit-restaurant": Task("mit-restaurant", "mit-restaurant", ["builtin"], parts=DEV_FIRST),
    **{
        name: PoolTask(name, name, ["builtin"])
        for name in ("personal", "threats", "recipes", "jobs")
    },
    "ncbi-disease": Task(
        "ncbi-disease",
        "biomedical",
        ["slice", "biomedical", "builtin"],
        ["Chemical"],
        parts=DEV_FIRST,
    ),
    "bc5cdr": ListsTask(
        "bc5cdr", "", ["bc5cdr-typed.tsv", "bc5cdr-untyped.txt"], parts=["train.gold"]
    ),
    "bc5cdr-wikidata": Task(
        "bc5cdr", "biomedical", ["slice", "biomedical", "builtin"], parts=DEV_FIRST
    ),
    "wikigold": Task("wikigold", "conll", parts=DEV_FIRST),
    "conll03": Task("conll03", "conll"),
    "conll03-teams": Task("conll03", str(CONLL_WITH_TEAMS)),
    "conll02-es": Task(
        "conll02-es", "conll", MULTILINGUAL, OTHERS, language="es", parts=["train.gold"]
    ),
    "germeval14": Task("germeval14", "conll", ["builtin"], OTHERS, language="de", parts=["dev"]),
    "uner-zh": Task("uner-zh", "conll", MULTILINGUAL, OTHERS, language="zh", parts=["train.gold"]),
}


def _with_few_types(name: str, *types: str) -> Task:
    """Most users want a few types, and have only described them."""
    task = TASKS[name]
    has_classes = "slice" in task.sources
    return dataclasses.replace(
        task, only=types, sources=["builtin"], descriptions_alone=has_classes
    )


FEW_TYPES = {
    f"{name}: {', '.join(types)}": _with_few_types(name, *types)
    for name, *types in (
        ("music", "band"),
        ("music", "song", "album", "musicgenre"),
        ("ai", "algorithm"),
        ("ai", "programlang", "conference", "task"),
        ("politics", "politicalparty"),
        ("politics", "politician", "election"),
        ("threats", "Malware"),
        ("recipes", "food"),
        ("mit-restaurant", "Dish", "Location"),
    )
}
TASKS |= FEW_TYPES


def _gazetteer(dumps: list[Path], language: str) -> Path:
    """One file, so that every extract's items find the slice's classes."""
    path = WORK / f"{'+'.join(dump.name.partition('.')[0] for dump in dumps)}.db"
    path = path if language == "en" else path.with_suffix(f".{language}.db")
    return (
        path
        if path.exists() or not dumps
        else bondner.build_gazetteer(path, dumps, language=language)
    )
