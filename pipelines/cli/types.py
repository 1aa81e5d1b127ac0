"""`bondner types`."""

import textwrap
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

import pipelines
from corpora.runtime import log
from pipelines.cli import options as shared
from pipelines.cli.options import grouped, wikidata_options
from pipelines.cli.terminal import show, show_table

if TYPE_CHECKING:
    from gazetteers import EntityType, WikidataOptions

app = Typer(help="Draft and check type sets, and find Wikidata classes.", no_args_is_help=True)

Api = Annotated[str | None, Option(metavar="URL", help="Another Action API.")]
LocalGazetteer = Annotated[Path | None, Option("--kb", help="A gazetteer to consult.")]


@app.command()
def search(
    words: Annotated[list[str], Argument(help="What the class is called.")],
    gazetteer: LocalGazetteer = None,
    language: shared.Language = "en",
    limit: Annotated[int, Option(min=1, max=50, help="The most results.")] = 10,
    contact: shared.Contact = None,
    api: Api = None,
) -> None:
    """Find the Q-ids of classes, in Wikidata or in a local gazetteer.

    Example: bondner types search political party
    """
    query = " ".join(words)
    if gazetteer:
        from gazetteers import Gazetteer

        with Gazetteer(gazetteer) as opened:
            items = opened.search_classes(query, limit)
    else:
        from gazetteers import search_wikidata
        from gazetteers.sources import API

        items = search_wikidata(
            query, language=language, limit=limit, contact=contact, api=api or API
        )
    show_table([f"Q{item.id}", item.label or "", item.description or ""] for item in items)
    if not items:
        log.warning("No class is called %r.", query)


@app.command()
@grouped(wikidata=wikidata_options)
def new(
    names: Annotated[list[str], Argument(metavar="NAME...", help="What each type is called.")],
    wikidata: "WikidataOptions",
    kb: Annotated[
        list[str] | None, Option(metavar="SOURCE", help="wikidata, a gazetteer or a dump.")
    ] = None,
    language: shared.Language = "en",
    api: Api = None,
) -> None:
    """Draft a type set, with likely Q-ids and sample members for you to check.

    Example: bondner types new band "music genre" --kb all.db > music.toml
    """
    from gazetteers.sources import API

    draft = pipelines.draft_types(
        names, kb or (), language=language, wikidata=wikidata, api=api or API
    )
    show(draft.rstrip())


@app.command("show")
def show_types(
    name: Annotated[str, Argument(metavar="NAME|FILE", help="A preset or a TOML type set.")],
    gazetteer: LocalGazetteer = None,
) -> None:
    """Check a type set, and say what each type will hold.

    Example: bondner types show politics --kb politics.db
    """
    from gazetteers import Gazetteer, TypeSet, with_kinds

    types = with_kinds(TypeSet.load(name), "en")
    labels: dict[str, str] = {}
    counts = Counter[str]()
    if gazetteer:
        with Gazetteer(gazetteer, types) as opened:
            ids = [int(class_id[1:]) for kind in types.types.values() for class_id in kind.classes]
            labels = {
                f"Q{i}": f"Q{i} ({c.label})" for i, c in opened.classes(ids).items() if c.label
            }
            contents = opened.contents()
            for (type_name, _), count in contents.names.items():
                counts[type_name] += count
    for type_name, kind in types.types.items():
        show(f"{type_name}: {kind.description}" if kind.description else type_name)
        for line in _describe(kind, labels):
            show(textwrap.fill(line, 100, initial_indent="  ", subsequent_indent="    "))
        if gazetteer:
            such = f", such as {', '.join(own)}" if (own := contents.members.get(type_name)) else ""
            line = f"{counts[type_name]:,} names in {gazetteer}{such}"
            show(textwrap.fill(line, 100, initial_indent="  ", subsequent_indent="    "))
            if kind.selects_items and not counts[type_name]:
                log.warning("Nothing in %s matches the type %s.", gazetteer, type_name)


def _describe(kind: "EntityType", labels: dict[str, str]) -> list[str]:
    lists = {
        "whatever is of the kind": kind.kinds,
        "instances of": kind.instance_of,
        "subclasses of": kind.subclass_of,
        **{f"whose {key} is, or is under,": values for key, values in kind.where.items()},
        "but no instances of": kind.exclude,
        "the examples": kind.examples,
        "the terms in": kind.terms,
        "names whose head word is": kind.heads,
        "names that begin with": kind.first_words,
        "names after the title": kind.titles,
        "text that matches": kind.patterns,
        "never": kind.block,
    }
    switches = {
        "given names with surnames, titled names and bare surnames": kind.person,
        "demonyms": kind.demonyms,
        "towns that stand for their teams in lines of results": kind.teams,
        f"match: {kind.match}": kind.match,
    }
    lines = [f"{k} {', '.join(labels.get(v, v) for v in vs)}" for k, vs in lists.items() if vs]
    return lines + [line for line, on in switches.items() if on] or [
        "only what the guesser and term lists bring"
    ]
