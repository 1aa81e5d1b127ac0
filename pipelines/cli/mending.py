"""Commands that turn a little of the user's time into better labels."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option, Typer

import pipelines
from corpora import ReadOptions
from ner import TrainingConfig
from pipelines.cli import options as shared
from pipelines.cli.options import (
    grouped,
    guesser_options,
    label_options,
    output_options,
    reading_options,
    training_options,
)
from pipelines.files import Output
from pipelines.guessing import GuesserOptions

if TYPE_CHECKING:
    from kbmatch import LabelOptions

app = Typer()

OptionalModel = Annotated[
    Path | None, Option("--model", metavar="DIR", help="A tagger, to show where it disagrees.")
]


@app.command()
@grouped(
    options=label_options, guesser=guesser_options, config=training_options, reading=reading_options
)
def studio(
    corpus: shared.Corpus,
    output: shared.OutputFolder,
    options: "LabelOptions",
    guesser: GuesserOptions,
    config: TrainingConfig,
    reading: ReadOptions,
    port: shared.Port = 8765,
    device: shared.Device = "auto",
) -> None:
    """Serve a page on this machine for writing types, correcting labels and training.

    Example: bondner studio corpus.txt -o out/studio --types "dish, city"
    """
    pipelines.open_studio(
        corpus, output, options, config, port=port, guesser=guesser, reading=reading, device=device
    )


@app.command()
@grouped(reading=reading_options)
def review(
    labels: shared.Labels,
    output: Annotated[Path, Option("--output", "-o", help="The TSV of decisions, for --kb.")],
    reading: ReadOptions,
    model: OptionalModel = None,
    port: shared.Port = 8765,
    device: shared.Device = "auto",
) -> None:
    """Serve a page on this machine for deciding names, the most valuable first.

    Example: bondner review out/labels.jsonl -o mends.tsv
    """
    pipelines.review(labels, output, model=model, port=port, device=device, reading=reading)


@app.command()
@grouped(output=output_options, reading=reading_options)
def sample(
    labels: shared.Labels,
    output: Output,
    reading: ReadOptions,
    count: Annotated[int, Option("-n", "--count", min=1, help="How many sentences.")] = 50,
    model: OptionalModel = None,
    gold: Annotated[
        list[str] | None, Option(metavar="FILE", help="Leave out these corrected sentences.")
    ] = None,
    device: shared.Device = "auto",
    force: shared.Force = False,
) -> None:
    """Pick the sentences most worth correcting, to be passed back as --gold.

    Example: bondner sample out/labels.jsonl -n 50 -o tasks.json
    """
    pipelines.sample(
        labels, output, count, model=model, gold=gold, device=device, reading=reading, force=force
    )


@app.command()
@grouped(options=label_options, guesser=guesser_options, reading=reading_options)
def suggest(
    *,
    model: Annotated[Path | None, Argument(help="A model folder.")] = None,
    corpus: Annotated[list[str] | None, Argument(help="Files or folders of text.")] = None,
    labels: Annotated[
        str | None, Option(metavar="FILE", help="Go by this label file, with no model.")
    ] = None,
    options: "LabelOptions",
    guesser: GuesserOptions,
    reading: ReadOptions,
    output: shared.OutputFile = None,
    limit: Annotated[int, Option(min=1, help="The most rows of each kind.")] = 200,
    device: shared.Device = "auto",
    force: shared.Force = False,
) -> None:
    """List names to add to the gazetteers, and names to block, as a TSV for --kb.

    Example: bondner suggest out/model corpus.txt -o mends.tsv
    """
    if labels and not model:
        pipelines.suggest_from_labels(labels, output, limit=limit, reading=reading, force=force)
        return
    if labels or not model or not corpus:
        raise BadParameter("give either a model and a corpus, or --labels")
    pipelines.suggest(
        model,
        corpus,
        output,
        options,
        limit=limit,
        device=device,
        force=force,
        reading=reading,
        guesser=guesser,
    )
