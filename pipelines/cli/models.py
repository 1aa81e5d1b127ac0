"""Commands that train models."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Exit, Option, Typer

import pipelines
from corpora import ReadOptions
from ner import TrainingConfig
from pipelines.cli import options as shared
from pipelines.cli.options import (
    grouped,
    guesser_options,
    label_options,
    reading_options,
    training_options,
    wikidata_options,
)
from pipelines.cli.terminal import show, show_table
from pipelines.guessing import GuesserOptions

if TYPE_CHECKING:
    from gazetteers import WikidataOptions
    from kbmatch import LabelOptions

app = Typer()

_CHANGES_SHOWN = 20


@app.command()
@grouped(
    options=label_options, guesser=guesser_options, config=training_options, reading=reading_options
)
def run(
    corpus: shared.Corpus,
    output: shared.OutputFolder,
    options: "LabelOptions",
    guesser: GuesserOptions,
    config: TrainingConfig,
    reading: ReadOptions,
    gold: shared.Gold = None,
    dev: shared.Dev = None,
    device: shared.Device = "auto",
    force: shared.Force = False,
    allow_empty_types: Annotated[
        bool, Option("--allow-empty-types", help="Train even if a type has no label.")
    ] = False,
) -> None:
    """Label raw text, train a tagger on the labels, and write a report.

    Example: bondner run corpus.txt -o out
    """
    pipelines.run(
        corpus,
        output,
        options,
        config,
        gold=gold,
        dev=dev,
        device=device,
        force=force,
        reading=reading,
        guesser=guesser,
        allow_empty_types=allow_empty_types,
    )


@app.command()
@grouped(config=training_options, reading=reading_options)
def train(
    *,
    labels: Annotated[list[str] | None, Argument(help="Label files, in any format.")] = None,
    output: shared.OutputFolder,
    config: TrainingConfig,
    reading: ReadOptions,
    gold: shared.Gold = None,
    dev: shared.Dev = None,
    device: shared.Device = "auto",
    language: shared.StoredLanguage = None,
    offline: shared.Offline = False,
    resume: shared.Resume = False,
    force: shared.Force = False,
) -> None:
    """Train a tagger on distant labels.

    Example: bondner train labels.jsonl -o model --method coca
    """
    pipelines.train(
        labels or [],
        output,
        config,
        gold=gold,
        dev=dev,
        device=device,
        offline=offline,
        resume=resume,
        force=force,
        language=language,
        reading=reading,
    )


@app.command()
@grouped(reading=reading_options)
def distil(
    model: shared.Model,
    corpus: shared.Corpus,
    output: shared.OutputFolder,
    reading: ReadOptions,
    encoder: Annotated[
        str | None, Option(metavar="NAME|DIR", help="By default, a multilingual MiniLM.")
    ] = None,
    layers: Annotated[int | None, Option(min=1, help="How many to keep. By default, 4.")] = None,
    max_steps: Annotated[int | None, Option(min=1, help="A cap on the training.")] = None,
    device: shared.Device = "auto",
    offline: shared.Offline = False,
    resume: shared.Resume = False,
    force: shared.Force = False,
) -> None:
    """Train a small, fast tagger on what a trained one finds in unlabelled text.

    Example: bondner distil out/model corpus.txt -o out/small
    """
    from pipelines.distilling import LAYERS, STUDENT

    pipelines.distil(
        model,
        corpus,
        output,
        encoder=encoder or STUDENT,
        layers=layers or LAYERS,
        max_steps=max_steps,
        device=device,
        offline=offline,
        resume=resume,
        force=force,
        reading=reading,
    )


@app.command()
@grouped(reading=reading_options)
def compare(
    first: Annotated[Path, Argument(metavar="RUN", help="A run's folder, or a model's.")],
    second: Annotated[Path, Argument(metavar="RUN", help="Another.")],
    reading: ReadOptions,
    gold: Annotated[
        list[str] | None, Option(metavar="FILE", help="By default, what their studio holds out.")
    ] = None,
    corpus: Annotated[
        list[str] | None, Option(metavar="FILE", help="Text in which to seek the changes.")
    ] = None,
    device: shared.Device = "auto",
) -> None:
    """Show what changed between two taggers: their F1, and the entities gained and lost.

    Example: bondner compare out/runs/1 out/runs/2
    """
    found = pipelines.compare(
        first, second, gold=gold, corpus=corpus, reading=reading, device=device
    )
    if found.first and found.second and found.change:
        show(f"F1 on {found.change.sentences:,} gold sentences, with 95% margins:")
        scores = (first, found.first, ""), (second, found.second, ""), ("change", found.change, "+")
        rows = [[n, f"{100 * e.f1:{sign}.1f} ± {100 * e.margin:.1f}"] for n, e, sign in scores]
        show_table(rows, indent=2)
    else:
        show("For F1, pass --gold.")
    for title, changes in (("Gained", found.gained), ("Lost", found.lost)):
        show(f"{title} in {found.sentences:,} sentences: {sum(count for *_, count in changes):,}")
        show_table(changes[:_CHANGES_SHOWN], indent=2)


@app.command()
@grouped(wikidata=wikidata_options)
def doctor(
    *,
    kb: Annotated[Literal["wikidata"] | None, Option(help="Also try its queries.")] = None,
    wikidata: "WikidataOptions",
    encoder: Annotated[
        str | None, Option(metavar="NAME|DIR", help="By default, the usual.")
    ] = None,
    language: shared.Language = "en",
    device: shared.Device = "auto",
) -> None:
    """Check the install. Paste the output into a bug report.

    Example: bondner doctor --kb wikidata
    """
    asked, faults = wikidata if kb and not wikidata.offline else None, 0
    for found in pipelines.doctor(
        encoder=encoder, language=language, device=device, wikidata=asked, offline=wikidata.offline
    ):
        show(f"{'ok  ' if found.is_fine else 'FAIL'} {found.subject}: {found.detail}")
        faults += not found.is_fine
    raise Exit(1 if faults else 0)
