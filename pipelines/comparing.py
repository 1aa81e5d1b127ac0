"""What changed between two taggers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import ner
from corpora import BondnerError, Paths, ReadOptions, Sentence, corpus_files, text_key
from corpora.io import StrPath
from corpora.runtime import Reservoir
from corpora.text import segment
from ner.model import Estimate, find_model, read_manifest
from pipelines.files import for_labels, gold_in, open_corpus, passages_of

HELD_OUT_FILE, GOLD_FILE = "held-out.jsonl", "gold.jsonl"
_SENTENCES = 300

Changes = list[tuple[str, str, int]]


@dataclass(frozen=True)
class Comparison:
    """Two taggers on the same sentences. Each margin is half of a 95% interval.

    Args:
        first: The first one's F1 on the gold sentences, if there are any.
        second: The second one's.
        change: The second's F1 less the first's. Its margin is from the same resampled sentences.
        gained: The words, type and count of what only the second finds, the commonest first.
        lost: What only the first finds.
        sentences: In how many sentences those were sought.
    """

    first: Estimate | None
    second: Estimate | None
    change: Estimate | None
    gained: Changes
    lost: Changes
    sentences: int


def compare(
    first: StrPath,
    second: StrPath,
    *,
    gold: Paths | None = None,
    corpus: Paths | None = None,
    reading: ReadOptions | None = None,
    device: str = "auto",
) -> Comparison:
    """Score two taggers, and list the entities that the second gains and loses.

    Args:
        first: A run's folder, or a model's.
        second: Likewise.
        gold: Corrected sentences. For a studio's runs, by default those that it holds out.
        corpus: Text in which to seek the changes, of which 300 sentences are drawn. By default,
            the `gold` sentences, or else the text that the runs labelled.
        reading: How to read those files.
        device: Where the models run.
    """
    models = [find_model(run) for run in (first, second)]
    folders = [model.resolve().parent for model in models]
    studios = [folder.parent.parent for folder in folders if folder.parent.name == "runs"]
    if gold:
        truth = list(gold_in(gold, for_labels(reading)))
    else:
        truth = held_out(_present(studio / HELD_OUT_FILE for studio in studios)[:1], folders)
    drawn, language = Reservoir[Sentence](_SENTENCES), read_manifest(models[1]).language
    # A run that continued from another has no labels of its own.
    runs = [*reversed(folders), *(run for studio in studios for run in studio.glob("runs/*"))]
    texts = (
        corpus_files(corpus or [])
        if corpus or gold
        else _present(run / "labels.jsonl" for run in runs)[:1]
    )
    for sentence in segment(passages_of(open_corpus(texts, reading if corpus else None)), language):
        drawn.offer(sentence)
    if not truth and not drawn.values:
        raise BondnerError("there is no text to compare them on. Pass --gold or --corpus")
    return compared(models, truth, drawn.values, device)


def held_out(files: Sequence[StrPath], runs: Sequence[Path]) -> list[Sentence]:
    """Leave out what a run has learnt from, as after a hand edit. The last correction counts."""
    learnt = set(map(text_key, gold_in(_present(run / GOLD_FILE for run in runs), None)))
    latest = {text_key(sentence): sentence for sentence in gold_in(files, None)}
    return [sentence for key, sentence in latest.items() if key not in learnt]


def compared(
    models: Sequence[Path], truth: list[Sentence], others: list[Sentence], device: str
) -> Comparison:
    known = set(map(text_key, truth))
    sentences = [*truth, *(sentence for sentence in others if text_key(sentence) not in known)]
    before, after = (list(ner.Tagger.load(model, device).tag(sentences)) for model in models)
    pairs = [list(zip(truth, found, strict=False)) for found in (before, after)]
    scores = [ner.estimate(some) if truth else None for some in pairs]
    change = ner.estimate_change(*pairs) if truth else None
    return Comparison(
        scores[0],
        scores[1],
        change,
        _only_in(after, before),
        _only_in(before, after),
        len(sentences),
    )


def _only_in(ours: list[Sentence], theirs: list[Sentence]) -> Changes:
    counts = Counter[tuple[str, str]]()
    for sentence, other in zip(ours, theirs, strict=True):
        shared = {(other.characters(span), span.label) for span in other.spans}
        new = (
            span for span in sentence.spans if (sentence.characters(span), span.label) not in shared
        )
        counts.update((sentence.words(span.start, span.end), span.label) for span in new)
    return [(text, label, count) for (text, label), count in counts.most_common()]


def _present(files: Iterable[Path]) -> list[StrPath]:
    return [file for file in files if file.is_file() and file.stat().st_size]
