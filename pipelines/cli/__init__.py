"""The `bondner` command. Each subcommand parses its options and calls one function."""

import gc
import os
import signal
import sys
from typing import Annotated

import typer

from corpora import BondnerError
from corpora.runtime import log
from pipelines.cli import gazetteer, labels, mending, models, terminal, types, using

app = typer.Typer(
    help="Named-entity taggers from raw text, with no labelled data.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.add_typer(labels.app)
app.add_typer(models.app)
app.add_typer(using.app)
app.add_typer(mending.app)
app.add_typer(gazetteer.app, name="gazetteer")
app.add_typer(types.app, name="types")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib import metadata

        terminal.show(f"bondner {metadata.version('bondner')}")
        raise typer.Exit


@app.callback()
def _common(
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Show no progress.")] = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    terminal.start_logging(quiet)


def main() -> None:
    terminal.use_utf8()
    # A corpus is millions of small objects in no cycle; the default pace keeps searching them.
    gc.set_threshold(100_000)
    # Unwinding, rather than dying at once, removes partial files.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app(prog_name="bondner")
    except BondnerError as error:
        log.error("%s", error)
        sys.exit(1)
    except ModuleNotFoundError as error:
        log.error("This needs %s, which the light install lacks. Run `pip install .`", error.name)
        sys.exit(1)
    except OSError as error:
        log.error("%s%s", f"{error.filename}: " if error.filename else "", error.strerror or error)
        # Python would try to flush a full or closed output again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
