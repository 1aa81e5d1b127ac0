"""Commands that use a trained tagger."""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option, Typer

import ner
import pipelines
from corpora import ReadOptions
from ner.model import ONNX_FILE
from pipelines.cli import options as shared
from pipelines.cli.imports import hidden
from pipelines.cli.options import Linking, grouped, linking_options, output_options, reading_options
from pipelines.cli.terminal import show
from pipelines.files import Output

app = Typer()

MinScore = Annotated[float, Option(min=0, max=1, help="Drop entities that score less.")]


@app.command()
@grouped(output=output_options, linking=linking_options, reading=reading_options)
def predict(
    *,
    model: shared.Model,
    corpus: Annotated[
        list[str] | None, Argument(help="Files or folders of text; - is standard input.")
    ] = None,
    text: Annotated[list[str] | None, Option(help="Tag this instead. May be repeated.")] = None,
    output: Output,
    linking: Linking,
    min_score: MinScore = 0,
    reading: ReadOptions,
    device: shared.Device = "auto",
    language: shared.StoredLanguage = None,
    jobs: shared.Jobs = None,
    ray: shared.Ray = None,
    force: shared.Force = False,
) -> None:
    """Find entities with a trained tagger.

    Example: bondner predict out/model --text "We left Oslo."
    """
    with hidden("torch", unless=ray or not (model / ONNX_FILE).exists()):
        pipelines.predict(
            model,
            corpus or [],
            output,
            texts=[one.encode(errors="replace").decode() for one in text or ()],
            device=device,
            language=language,
            reading=reading,
            ray=ray,
            linking=linking.options(),
            min_score=min_score,
            jobs=jobs,
            offline=linking.offline,
            force=force,
        )


@app.command()
@grouped(linking=linking_options)
def serve(
    *,
    model: shared.Model,
    host: Annotated[str, Option(help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: shared.Port = 8000,
    linking: Linking,
    min_score: MinScore = 0,
    max_bytes: Annotated[int, Option(min=1, help="Refuse a larger request.")] = 1_000_000,
    max_queue: Annotated[int, Option(min=1, help="Refuse requests while so many wait.")] = 256,
    device: shared.Device = "auto",
    jobs: shared.Jobs = None,
) -> None:
    """Tag texts over HTTP: POST /entities with {"texts": [...]}.

    Example: bondner serve out/model --port 8000
    """
    with hidden("torch", unless=not (model / ONNX_FILE).exists()):
        pipelines.serve(
            model,
            host=host,
            port=port,
            linking=linking.options(),
            min_score=min_score,
            max_bytes=max_bytes,
            max_queue=max_queue,
            device=device,
            jobs=jobs,
            offline=linking.offline,
        )


@app.command()
@grouped(reading=reading_options)
def redact(
    *,
    model: shared.Model,
    corpus: shared.Corpus,
    output: shared.OutputFile = None,
    only: Annotated[
        list[str] | None, Option(metavar="TYPE", help="Remove only this type. May be repeated.")
    ] = None,
    min_score: Annotated[
        float | None, Option(help="Remove words with this chance of being an entity: 0.02.")
    ] = None,
    reading: ReadOptions,
    device: shared.Device = "auto",
    language: shared.StoredLanguage = None,
    jobs: shared.Jobs = None,
    offline: shared.Offline = False,
    force: shared.Force = False,
) -> None:
    """Replace entities with their types, and keep everything else.

    Example: bondner redact out/model tickets.csv -o clean.csv
    """
    from pipelines.redacting.workflow import LEAST_CHANCE

    pipelines.redact(
        model,
        corpus,
        output,
        only=only or (),
        min_score=LEAST_CHANCE if min_score is None else min_score,
        reading=reading,
        device=device,
        language=language,
        jobs=jobs,
        offline=offline,
        force=force,
    )


@app.command()
def export(
    model: shared.Model,
    onnx: Annotated[Path | None, Option(metavar="DIR", help="Write an int8 copy here.")] = None,
    hub: Annotated[
        str | None, Option(metavar="OWNER/NAME", help="Push it to the Hugging Face Hub, privately.")
    ] = None,
    public: Annotated[bool, Option("--public", help="Let anyone download what is pushed.")] = False,
    force: shared.Force = False,
) -> None:
    """Write a faster ONNX copy of a model, or push it to the Hub, or both.

    Example: bondner export out/model --onnx out/onnx
    """
    if not onnx and not hub:
        raise BadParameter("give --onnx, --hub or both")
    exported = ner.export_onnx(model, onnx, force=force) if onnx else model
    if hub:
        show(ner.push_to_hub(exported, hub, public=public, force=force))
