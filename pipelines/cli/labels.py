"""Commands that make, inspect and convert labels."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

import pipelines
from corpora import ReadOptions, Score
from pipelines.cli import options as shared
from pipelines.cli.gazetteer import entry_rows
from pipelines.cli.imports import hidden
from pipelines.cli.options import (
    grouped,
    guesser_options,
    label_file_options,
    label_options,
    output_options,
    reading_options,
)
from pipelines.cli.terminal import show, show_table
from pipelines.files import Output
from pipelines.guessing import GuesserOptions

if TYPE_CHECKING:
    from kbmatch import LabelOptions

app = Typer()

_MOST_ENTRIES_SHOWN = 12


@app.command()
@grouped(
    output=output_options, options=label_options, guesser=guesser_options, reading=reading_options
)
def label(
    corpus: shared.Corpus,
    output: Output,
    options: "LabelOptions",
    guesser: GuesserOptions,
    reading: ReadOptions,
    gold: shared.Gold = None,
    device: shared.Device = "auto",
    ray: shared.Ray = None,
    force: shared.Force = False,
) -> None:
    """Label raw text from Wikidata, gazetteers and term lists.

    Example: bondner label corpus.txt --kb wikidata -o labels.jsonl
    """
    is_heavy = ray or _may_need_torch(options, guesser)
    with hidden("torch", unless=is_heavy), hidden("pandas", unless=is_heavy):
        pipelines.label(
            corpus,
            output,
            options,
            reading=reading,
            ray=ray,
            guesser=guesser,
            gold=gold,
            device=device,
            force=force,
        )


@app.command()
@grouped(options=label_options, guesser=guesser_options, reading=reading_options)
def ask(
    corpus: shared.Corpus,
    options: "LabelOptions",
    guesser: GuesserOptions,
    reading: ReadOptions,
    output: shared.OutputFile = None,
    count: Annotated[int, Option("-n", "--count", min=1, help="How many sentences.")] = 200,
    model: Annotated[
        str | None, Option(metavar="NAME", help="The chat model that the requests name.")
    ] = None,
    gold: shared.Gold = None,
    device: shared.Device = "auto",
    force: shared.Force = False,
) -> None:
    """Write a chat model's questions as a batch file. Its output goes to --answers.

    Example: bondner ask corpus.txt --types types.toml -n 200 -o requests.jsonl
    """
    pipelines.ask(
        corpus,
        output,
        options,
        count,
        model=model,
        guesser=guesser,
        gold=gold,
        reading=reading,
        device=device,
        force=force,
    )


@app.command()
@grouped(options=label_options, guesser=guesser_options)
def explain(
    text: Annotated[str, Argument(help="Some sentences.")],
    options: "LabelOptions",
    guesser: GuesserOptions,
    device: shared.Device = "auto",
) -> None:
    """Show why each candidate in a text is labelled, undecided or rejected.

    Example: bondner explain "Ada Quill left Oslo for Jordan."
    """
    text = text.encode(errors="replace").decode()
    with hidden("torch", unless=_may_need_torch(options, guesser)):
        explanations = pipelines.explain(text, options, guesser=guesser, device=device)
    for found in explanations:
        verdict = f"{found.outcome} {' or '.join(found.types)}".strip()
        source = f", from {found.source}" if found.source else ""
        source += f", score {found.score:.2f}" if found.types and found.score < 1 else ""
        show(f"{found.text} [{found.start}:{found.end}]: {verdict} ({found.reason}{source})")
        parts = [
            [name, f"entity {e:+.1f}", f"type {t:+.1f}"] for name, (e, t) in found.parts.items()
        ]
        show_table(parts, indent=4)
        show_table(entry_rows(found.entries[:_MOST_ENTRIES_SHOWN]), indent=4)
        if len(found.entries) > _MOST_ENTRIES_SHOWN:
            show(f"    and {len(found.entries) - _MOST_ENTRIES_SHOWN} more")
    if not explanations:
        show("No word looks like a name, and no listed term occurs.")


@app.command()
@grouped(reading=label_file_options)
def evaluate(
    gold: shared.Labels,
    predicted: shared.Labels,
    reading: ReadOptions,
    as_json: Annotated[bool, Option("--json", help="Print fractions as JSON.")] = False,
    strict: Annotated[bool, Option("--strict", help="Ignore entities opened by I-.")] = False,
) -> None:
    """Give entity-level precision, recall and F1, for each type and in all.

    Example: bondner evaluate gold.conll predicted.conll
    """
    scores = pipelines.evaluate(gold, predicted, strict=strict, reading=reading)
    rule = "strict" if strict else "conlleval"
    if as_json:
        types = {name: _figures(own) for name, own in scores.types.items()}
        show(json.dumps({**_figures(scores), "rule": rule, "types": types}))
        return
    rows = [
        [name, *(f"{100 * x:5.1f}" for x in (s.precision, s.recall, s.f1)), s.gold, s.predicted]
        for name, s in [*scores.types.items(), ("all", scores)]
    ]
    show_table([["type", "precision", "recall", "F1", "gold", "predicted"], *rows])
    show(f"Rule: {rule}; an entity that opens with I- {'is ignored' if strict else 'counts'}.")


@app.command()
@grouped(reading=label_file_options)
def report(
    labels: shared.Labels,
    reading: ReadOptions,
    output: shared.OutputFile = None,
    gold: Annotated[str | None, Option(metavar="FILE", help="Add scores and errors.")] = None,
    model: Annotated[Path | None, Option(help="Add this model's training curves.")] = None,
    force: shared.Force = False,
) -> None:
    """Write one HTML page that shows what a label file holds.

    Example: bondner report labels.jsonl -o report.html
    """
    pipelines.write_report(labels, output, gold=gold, model=model, reading=reading, force=force)


@app.command()
@grouped(reading=reading_options)
def convert(
    labels: shared.Labels,
    output: Annotated[str, Argument(help="The file to write; - is standard output.")],
    reading: ReadOptions,
    format: shared.Format = None,
    markers: shared.Markers = False,
    force: shared.Force = False,
) -> None:
    """Rewrite labels in another format.

    Example: bondner convert labels.jsonl train.spacy
    """
    pipelines.convert(labels, Output(output, format, markers), reading=reading, force=force)


def _may_need_torch(options: "LabelOptions", guesser: GuesserOptions) -> bool:
    from gazetteers.sources import SourceSpec

    has_tagger = any(SourceSpec.parse(source).kind == "tagger" for source in options.sources)
    return has_tagger or bool(options.spacy_model) or guesser.guesser != "off"


def _figures(score: Score) -> dict[str, float]:
    names = ("precision", "recall", "f1", "gold", "predicted", "correct")
    return {name: getattr(score, name) for name in names}
