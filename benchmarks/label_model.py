"""Fit the label model on the dev sets, and score each domain with its own dev set left out."""

import argparse
import dataclasses
import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace

from benchmarks.common import WORK, percentages, publish, record, results
from benchmarks.tasks import DEV_FIRST, FEW_TYPES, LEFT_OUT, TASKS
from bondner import GuesserOptions, Sentence, read_labels
from kbmatch.evidence.source import GUESSED_FORMS, LOWER_CASE_FORMS, Form
from kbmatch.model import Block, LabelModel, Sample, Weights, fitted
from kbmatch.model.block import NOT_KNOWN
from kbmatch.model.decoder import decode
from kbmatch.model.features import Features, features_of
from kbmatch.model.label_model import ROUNDS, SHIPPED
from kbmatch.model.smoothing import Smoother
from pipelines.guessing import open_labeller

GUESSED = [
    *("music", "ai", "politics", "wikigold", "mit-restaurant", "ncbi-disease"),
    *("personal", "threats", "recipes", "jobs"),
    *("bc5cdr-wikidata", "conll02-es", "germeval14", "uner-zh"),
    *FEW_TYPES,
]
LOOKED_UP = ["music", "politics", "wikigold", "ncbi-disease", "personal", "conll03", "bc5cdr"]
LOOKED_UP += ["conll02-es", "germeval14", "uner-zh"]
SCORED_ON_DEV = ["ncbi-disease", "bc5cdr-wikidata", "uner-zh", *FEW_TYPES]
DEV_SENTENCES = 1_500
ENTITIES_A_SET = 1_000
WEIGHT_OF_FEW_TYPES = 0.03
"""In these tasks most names are unwanted. With more weight, texts where most are wanted lose."""
COST_OF_A_MISS = 1.5
"""For a phrase in lower case. At even costs, most new domains get too few labels."""
PENALTY = 2.0
USUAL_WEIGHT = 3.0
SURE = 0.9


@dataclass
class Part:
    """A block of a corpus. `labels` are known only in its dev sentences.

    `is_labelled` says for each type whether the set has it: ncbi-disease has no chemicals.
    """

    block: Block
    gold: list[Sentence]
    labels: np.ndarray
    is_labelled: np.ndarray
    features: Features
    smoother: Smoother
    weight: float

    def samples(self, features: Features) -> Iterator[Sample]:
        """Give the phrases in lower case, and the rest. In each, every domain counts alike."""
        features = dataclasses.replace(features, proposed=features.proposed & self.is_labelled)
        in_lower_case = np.isin(features.forms, LOWER_CASE_FORMS)
        is_entity = np.isin(self.labels, range(len(self.is_labelled)))
        for rows, cost in ((in_lower_case, COST_OF_A_MISS), (~in_lower_case, 1)):
            entities = max((rows & is_entity).sum(), ENTITIES_A_SET / 2)
            weight = self.weight * ENTITIES_A_SET / entities
            for some, gain in ((rows & is_entity, cost), (rows & ~is_entity, 1)):
                yield Sample.of(features, np.where(some, self.labels, NOT_KNOWN), weight * gain)


def parts_of(name: str, data: Path, guesser: str, is_whole: bool = False) -> list[Part]:
    """The corpus is the task's own if a guesser reads it all and it holds dev; else the dev set."""
    task, dev = TASKS[name], list(read_labels(TASKS[name].file(data, "dev")))
    is_whole |= guesser == "auto" and task.parts != DEV_FIRST and "dev" in task.parts
    gold = task.sentences(data) if is_whole else dev[:DEV_SENTENCES]
    kept = WORK / "evidence" / f"{name}-{guesser}{'' if is_whole else '-dev'}.pickle"
    if not kept.exists():
        options = dataclasses.replace(task.options(data), jobs=1, label_model=None)
        with open_labeller(options, GuesserOptions(guesser)) as labeller:
            blocks = list(labeller.evidence(replace(s, spans=()) for s in gold))
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(pickle.dumps(blocks))
    parts, rest, in_dev = [], iter(gold), {sentence.tokens for sentence in dev}
    unlabelled = set(task.unscored) - {span.label for sentence in dev for span in sentence.spans}
    weight = WEIGHT_OF_FEW_TYPES if name in FEW_TYPES else 1
    for block in pickle.loads(kept.read_bytes()):
        truth = [next(rest) for _ in block.parsed]
        labels = np.array(list(_labels(block, truth, in_dev)), int)
        features, is_labelled = features_of(block), ~np.isin(block.labels[:-1], [*unlabelled])
        # A span that looks like a type which nobody labelled says nothing about O.
        labels[~is_labelled[_looks(features)] & (labels == block.columns["O"])] = NOT_KNOWN
        parts.append(Part(block, truth, labels, is_labelled, features, Smoother(block), weight))
    return parts


def _labels(block: Block, truth: list[Sentence], in_dev: set[tuple[str, ...]]) -> Iterator[int]:
    """The model has no say in what the user has decided, so it is not fitted to that."""
    for candidate, bound in zip(block.candidates, block.bound_labels, strict=True):
        sentence, extent = truth[candidate.place], (candidate.start, candidate.end)
        label = next((s.label for s in sentence.spans if (s.start, s.end) == extent), "O")
        is_open = sentence.tokens in in_dev and bound == NOT_KNOWN
        yield block.columns.get(label, block.columns["O"]) if is_open else NOT_KNOWN


def _looks(features: Features) -> np.ndarray:
    """Give the type that the features favour unweighted, since weights may have seen any set."""
    alike = Weights({feature.name: 1.0 for feature in features.each})
    return alike.type_shares(features).argmax(axis=1)


def fit(parts: list[Part]) -> LabelModel:
    """The second pass is fitted to what the first gives, and then to what it gives itself."""
    parts = [part for part in parts if (part.labels != NOT_KNOWN).any()]

    def weights_for(features: list[Features]) -> Weights:
        samples = [s for f, part in zip(features, parts, strict=True) for s in part.samples(f)]
        return fitted(samples, _pooled(samples, _prior(features)), PENALTY)

    features = [part.features for part in parts]
    first = weights = weights_for(features)
    for _ in range(ROUNDS):
        features = [
            part.smoother.smoothed(part.features, weights.distributions(latest))
            for part, latest in zip(parts, features, strict=True)
        ]
        weights = weights_for(features)
    return LabelModel(first, weights)


def _pooled(samples: list[Sample], prior: Weights) -> Weights:
    """Few domains have entities in lower case, so each guessed form starts from what all show."""

    def as_names(features: Features) -> Features:
        forms = np.where(np.isin(features.forms, GUESSED_FORMS), Form.NAME, features.forms)
        return dataclasses.replace(features, forms=forms)

    weights = fitted([s._replace(features=as_names(s.features)) for s in samples], prior, PENALTY)
    weights.entity.update({form.name: weights.entity[Form.NAME.name] for form in GUESSED_FORMS})
    return weights


def _prior(features: list[Features]) -> Weights:
    """Beside the guesser's features, a gazetteer or a rule needs less weight than it does alone."""
    usual = {
        str(feature.name): USUAL_WEIGHT * float(np.sign(feature.prior))
        for some in features
        for feature in some.each
        if feature.prior and not (some.forms[feature.rows] == Form.VALUE).all()
    }
    by_type = {name: weight for name, weight in usual.items() if weight > 0}
    return Weights(by_type, {form.name: usual for form in GUESSED_FORMS})


def scored(name: str, parts: list[Part], model: LabelModel) -> list[str]:
    task, gold = TASKS[name], [sentence for part in parts for sentence in part.gold]
    found = [
        decoded.labelled(task.language, None)
        for part in parts
        for decoded in decode(part.block, model.judge(part.block).distributions)
    ]
    sure = [replace(s, spans=tuple(p for p in s.spans if p.score >= SURE)) for s in found]
    scores, of_sure = task.score(gold, found), task.score(gold, sure)
    return [*percentages(scores).values(), f"{of_sure.precision:.0%} of {of_sure.predicted:,}"]


def save(model: LabelModel, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(
        msgspec.json.format(msgspec.json.encode(model, order="sorted"), indent=1) + b"\n"
    )


def main(data: Path, left_out: list[str]) -> None:
    sets = {(name, "auto"): parts_of(name, data, "auto") for name in GUESSED}
    sets |= {(name, "off"): parts_of(name, data, "off") for name in LOOKED_UP}
    if not left_out:
        save(fit([part for parts in sets.values() for part in parts]), SHIPPED)
    for dataset in left_out or dict.fromkeys(TASKS[name].dataset for name, _ in sets):
        others = (parts for (name, _), parts in sets.items() if TASKS[name].dataset != dataset)
        model = fit([part for parts in others for part in parts])
        save(model, LEFT_OUT / f"{dataset}.json")
        for name in (name for name in GUESSED if TASKS[name].dataset == dataset):
            parts = parts_of(name, data, "auto", is_whole=name not in SCORED_ON_DEV)
            row = [name, *scored(name, parts, model)]
            print(*row, flush=True)
            record("label_model", name, {"row": row})
    header = ["Domain", "F1", "Precision", "Recall", f"Right, from a score of {SURE}"]
    rows = [result["row"] for name in GUESSED if (result := results("label_model").get(name))]
    publish("quality.md", "label model", header, (r for r in rows if r[0] not in FEW_TYPES))
    publish("quality.md", "few types", header, (r for r in rows if r[0] in FEW_TYPES))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("left_out", nargs="*", help="the domains to leave out; by default, each")
    parser.add_argument("--data", type=Path, required=True)
    arguments = parser.parse_args()
    main(arguments.data, arguments.left_out)
