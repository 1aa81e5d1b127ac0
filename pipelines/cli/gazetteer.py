"""`bondner gazetteer`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Exit, Option, Typer

import pipelines
from corpora.runtime import log
from pipelines.cli import options as shared
from pipelines.cli.imports import hidden
from pipelines.cli.options import grouped, load_types, wikidata_options
from pipelines.cli.terminal import show, show_table

if TYPE_CHECKING:
    from gazetteers import WikidataOptions
    from gazetteers.lookup import Entry

app = Typer(help="Build gazetteers, and look inside them.", no_args_is_help=True)

Database = Annotated[Path, Argument(help="A gazetteer or a cache.")]

_COMPLETE_FOR = {
    "everything": "all its names",
    "types": "the file's types",
    "asked": "the names asked",
}


@app.command()
@grouped(wikidata=wikidata_options)
def build(
    *,
    output: Annotated[Path, Argument(help="The gazetteer to write.")],
    sources: Annotated[
        list[str], Option("--from", metavar="SOURCE", help="As for --kb; - is a piped dump.")
    ],
    more: Annotated[list[str] | None, Argument(hidden=True, metavar="")] = None,
    types: shared.Types = None,
    language: shared.Language = "en",
    wikidata: "WikidataOptions",
    jobs: shared.Jobs = None,
    force: shared.Force = False,
) -> None:
    """Build a gazetteer from dumps, Wikidata, term lists and other gazetteers.

    Example: bondner gazetteer build politics.db --from dump.json.gz --types politics
    """
    from gazetteers import build_gazetteer

    sources, type_set = [*sources, *(more or ())], load_types(types)
    with hidden("pandas"):
        build_gazetteer(
            output, sources, type_set, language=language, wikidata=wikidata, jobs=jobs, force=force
        )
    log.info("Built %s (%.1f MB).", output, output.stat().st_size / 1e6)


@app.command()
def info(gazetteer: Database, types: shared.Types = None) -> None:
    """Show a gazetteer's sources, its names by type and source, and ambiguous names.

    Example: bondner gazetteer info politics.db
    """
    from gazetteers import Gazetteer

    with Gazetteer(gazetteer, load_types(types)) as opened:
        contents = opened.contents()
    sources = [
        [s.name, s.language, s.date, _COMPLETE_FOR[s.coverage], _ids(s.properties), s.origin]
        for s in contents.sources
    ]
    show_table([["source", "language", "date", "complete for", "properties", "origin"], *sources])
    show()
    counts = [[*place, f"{count:,}"] for place, count in sorted(contents.names.items())]
    show_table([["type", "source", "names"], *counts])
    show(f"\n{contents.ambiguous_count:,} names are ambiguous between types.")
    show_table([[name, ", ".join(kinds)] for name, kinds in contents.ambiguous.items()], indent=2)


@app.command()
def lookup(
    gazetteer: Database,
    name: Annotated[list[str], Argument(help="A name, in any case.")],
    types: shared.Types = None,
) -> None:
    """Show a name's items, and the class path to each one's type.

    Example: bondner gazetteer lookup politics.db "Labour Party"
    """
    from gazetteers import Gazetteer

    with Gazetteer(gazetteer, load_types(types)) as opened:
        entries = opened.lookup(" ".join(name))
    if not entries:
        log.warning("%s does not hold the name %r.", gazetteer, " ".join(name))
        raise Exit(1)
    show_table(entry_rows(entries))


@app.command()
def export(
    gazetteer: Database,
    output: shared.OutputFile = None,
    format: Annotated[
        Literal["tsv", "spacy"] | None, Option(help="By default spacy for .jsonl, else tsv.")
    ] = None,
    types: shared.Types = None,
    force: shared.Force = False,
) -> None:
    """Write the names as TSV, or as patterns for spaCy's EntityRuler.

    Example: bondner gazetteer export politics.db -o patterns.jsonl
    """
    pipelines.export_gazetteer(gazetteer, output, format, types=load_types(types), force=force)


def entry_rows(entries: Iterable["Entry"]) -> list[list[object]]:
    return [
        [
            entry.name,
            entry.type or "(no wanted type)",
            entry.kind,
            entry.qid or "",
            f"{entry.sitelinks} sitelinks" if entry.qid and entry.sitelinks else "",
            entry.source,
            " > ".join(entry.path),
        ]
        for entry in entries
    ]


def _ids(properties: Iterable[int]) -> str:
    return " ".join(f"P{property_id}" for property_id in properties)
