"""How good the distant labels are, and what each ingredient adds."""

import argparse
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import msgspec

from benchmarks.common import CONLL_WITH_TEAMS, percentages, publish
from benchmarks.tasks import TASKS
from corpora import Score, Sentence, read_corpus, read_labels, score
from gazetteers import TypeSet
from kbmatch import Labeller, LabelOptions

POLITICAL = ("politicalparty", "country", "election")


class Bench:
    def __init__(self, data: Path) -> None:
        self.data = data
        self.both = TASKS["conll03"].options(data)
        self.slice = self.both.sources[0]

    def file(self, dataset: str, split: str) -> Path:
        return self.data / "benchmarks" / dataset / f"{split}.conll"

    def labelled(self, dataset: str, split: str, options: LabelOptions) -> list[Sentence]:
        with Labeller(replace(options, label_model=TASKS[dataset].weights)) as labeller:
            return list(labeller.label(read_corpus(self.file(dataset, split))))

    def scored(self, dataset: str, split: str, options: LabelOptions) -> Score:
        gold = read_labels(self.file(dataset, split))
        scores = score(zip(gold, self.labelled(dataset, split, options), strict=True))
        if dataset != "politics":
            return scores
        own = [scores.types[name] for name in POLITICAL]
        return Score(*(sum(getattr(s, n) for s in own) for n in ("correct", "predicted", "gold")))

    def scores(self) -> None:
        politics = LabelOptions(sources=[self.slice], builtin=False, types=TypeSet.load("politics"))
        terms = LabelOptions(sources=[self.data / "terms" / "bc5cdr-typed.tsv"])
        teams = replace(self.both, types=TypeSet.load(CONLL_WITH_TEAMS))
        runs = [
            ("conll03", "builtin", LabelOptions()),
            ("conll03", "slice + builtin", self.both),
            ("conll03", "slice + builtin, and towns as teams", teams),
            ("wikigold", "slice + builtin", self.both),
            ("politics", "slice", politics),
            ("bc5cdr", "its term list", terms),
        ]
        rows = [
            [dataset, sources, *(self._cell(dataset, split, options) for split in ("dev", "test"))]
            for dataset, sources, options in runs
        ]
        publish("quality.md", "labels", ["Set", "Sources", "Dev", "Test"], rows)

    def languages(self) -> None:
        rows = []
        for name, task in ((n, task) for n, task in TASKS.items() if task.language != "en"):
            found = self.labelled(name, "test", task.options(self.data))
            scores = percentages(task.score(read_labels(self.file(name, "test")), found))
            rows.append([name, " + ".join(task.sources), *scores.values()])
        publish("quality.md", "languages", ["Set", "Sources", "F1", "Precision", "Recall"], rows)

    def ingredients(self) -> None:
        rows = []
        for name, options, change in self._without_each():
            with change:
                rows.append(
                    [name, *(self._cell(d, "dev", options) for d in ("conll03", "wikigold"))]
                )
        publish("quality.md", "ingredients", ["Without", "CoNLL03 dev", "Wikigold dev"], rows)

    def _cell(self, dataset: str, split: str, options: LabelOptions) -> str:
        return "{f1} ({precision} / {recall})".format(
            **percentages(self.scored(dataset, split, options))
        )

    def _without_each(self) -> Iterator[tuple[str, LabelOptions, object]]:
        conll, whole = TypeSet.load("conll"), replace(self.both, jobs=1)

        def without(**keys: object) -> LabelOptions:
            types = {n: msgspec.structs.replace(kind, **keys) for n, kind in conll.types.items()}
            return replace(whole, types=TypeSet(types))

        yield "`builtin`", replace(whole, sources=[self.slice], builtin=False), nullcontext()
        yield "Head and first words", without(heads=(), first_words=()), nullcontext()
        yield "Given names, titles and surnames", without(person=False), nullcontext()
        yield "Demonyms", without(demonyms=False), nullcontext()
        yield (
            "The document's evidence",
            whole,
            patch("kbmatch.model.document.DocumentFeatures.given", lambda *_: ()),
        )
        yield (
            "The corpus's evidence",
            whole,
            patch("kbmatch.text.usage.Usage.counts", lambda *_: (0, 0)),
        )
        yield "The tagger (`--candidates shape`)", replace(whole, candidates="shape"), nullcontext()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", choices=["scores", "languages", "ingredients"])
    parser.add_argument("--data", type=Path, required=True)
    arguments = parser.parse_args()
    for table in arguments.tables:
        getattr(Bench(arguments.data), table)()
