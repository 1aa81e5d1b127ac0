"""What the first names of `review` add to the labels, with gold data in the user's place."""

import argparse
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import bondner
from benchmarks.common import WORK, percentages, publish, record, results
from benchmarks.tasks import TASKS
from bondner import GuesserOptions, Sentence
from gazetteers.store import BLOCK, tidy
from pipelines.names import key_of, mentions_in, ranked_names
from pipelines.reviewing.decisions import Decision, Decisions

NAMES = 200
PARTS = {"ai": ("train.gold", "dev"), "music": ("train.gold", "dev"), "conll03": ("dev",)}


def answers(labelled: list[Sentence], truth: list[Sentence]) -> dict[str, tuple[str, str]]:
    """Give each name the borders and the type that the gold most often has at its mentions."""
    gold = {id(sentence): own for sentence, own in zip(labelled, truth, strict=True)}
    votes = defaultdict(Counter)
    for sentence, (span, *_) in mentions_in((sentence, None) for sentence in labelled):
        text = tidy(sentence.text_of(span))
        over = [s for s in gold[id(sentence)].spans if s.start < span.end and span.start < s.end]
        found = max(over, key=lambda s: s.end - s.start, default=None)
        vote = (tidy(sentence.text_of(found)), found.label) if found else (text, BLOCK)
        votes[key_of(text)][vote] += 1
    return {key: own.most_common(1)[0][0] for key, own in votes.items()}


def measure(name: str, data: Path, guesser: str) -> None:
    task, work = TASKS[name], WORK / "review" / f"{name}-{guesser}"
    corpus, options = [task.file(data, part) for part in PARTS[name]], task.options(data)
    truth = list(bondner.read_labels(corpus))

    def labelled(*mends: Path) -> list[Sentence]:
        own = replace(options, sources=[*mends, *options.sources])
        bondner.label(corpus, work / "labels.jsonl", own, guesser=GuesserOptions(guesser))
        return list(bondner.read_labels(work / "labels.jsonl"))

    before = labelled()
    figures = {"before": percentages(task.score(truth, before))["f1"]}
    names, answer = ranked_names((sentence, None) for sentence in before), answers(before, truth)
    for order, ranked in {"count": sorted(names, key=lambda n: -n.count), "review": names}.items():
        (mends := work / f"{order}.tsv").unlink(missing_ok=True)
        decisions = Decisions(mends)
        for own in ranked[:NAMES]:
            term, label = answer[key_of(own.text)]
            decisions.decide(
                Decision(term, BLOCK if label in task.unscored else label, "", own.text)
            )
        figures[order] = percentages(task.score(truth, labelled(mends)))["f1"]
    record("review", f"{name}/{guesser}", figures)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--guesser", default="off")
    arguments = parser.parse_args()
    for task_name in arguments.tasks:
        measure(task_name, arguments.data, arguments.guesser)
    rows = [[*key.split("/"), *own.values()] for key, own in results("review").items()]
    header = [
        "Task",
        "Guesser",
        "Label F1",
        f"After the {NAMES} commonest",
        f"After `review`'s {NAMES}",
    ]
    publish("quality.md", "review", header, rows)
