"""A first draft of a type set, from the types' names."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from typing import NamedTuple

import gazetteers
from corpora.io import StrPath, inert, scratch_folder
from gazetteers import Gazetteer, Item, Knowledge, TypeSet, WikidataOptions
from gazetteers.sources import API

_CLASSES_TRIED = 6
_CLASSES_SHOWN = 3
_MEMBERS_SHOWN = 8


class _Lead(NamedTuple):
    """A class that a type might be."""

    item: Item
    relation: str
    size: int | None
    members: list[str]
    foreign: Mapping[str, str] = {}


def draft_types(
    names: Sequence[str],
    sources: Sequence[StrPath] = (),
    *,
    language: str = "en",
    wikidata: WikidataOptions | None = None,
    api: str = API,
) -> str:
    """Give TOML for the user to check: each type's likeliest class in the sources, and members.

    Args:
        names: The types' names.
        sources: Gazetteers, or `wikidata`, in which to seek their classes.
        language: The language's code, such as en or pt-br.
        wikidata: How to reach Wikidata.
        api: The address of Wikidata's Action API.
    """
    wikidata = wikidata or WikidataOptions()
    types = TypeSet.named(part for name in names for part in name.split(","))
    leads: dict[str, list[_Lead]] = {name: [] for name in types.types}
    if local := [source for source in sources if source != "wikidata"]:
        with (
            scratch_folder() as scratch,
            closing(Knowledge(local, TypeSet(), language, wikidata, scratch)) as knowledge,
        ):
            for path in dict.fromkeys(layer.path for layer in knowledge.layers):
                with Gazetteer(path) as gazetteer:
                    for name, own in leads.items():
                        own += _local_leads(gazetteer, name.replace("_", " "))
    for name, own in leads.items() if "wikidata" in sources else ():
        own += _live_leads(name.replace("_", " "), language, wikidata, api)
    return "\n".join("".join(_table(name, own, bool(sources))) for name, own in leads.items())


def _local_leads(gazetteer: Gazetteer, words: str) -> list[_Lead]:
    classes = [item for item in gazetteer.search_classes(words, _CLASSES_TRIED) if item.id > 0]
    leads = [_Lead(item, *gazetteer.members(item.id, _MEMBERS_SHOWN)) for item in classes]
    return sorted(
        (lead for lead in leads if lead.members),
        key=lambda lead: (not _is_called(lead, words), -(lead.size or 0)),
    )


def _live_leads(words: str, language: str, options: WikidataOptions, api: str) -> list[_Lead]:
    found = gazetteers.search_wikidata(
        words, language=language, limit=_CLASSES_TRIED, contact=options.contact, api=api
    )
    sampled = ((item, gazetteers.sample_members(item.id, language, options)) for item in found)
    return [_Lead(item, "instance_of", None, members) for item, members in sampled if members]


def _is_called(lead: _Lead, words: str) -> bool:
    """A "boy band" is only a lead for "band". The service's own ranking knows aliases too."""
    return lead.size is None or (lead.item.label or "").casefold() == words.casefold()


def _table(name: str, leads: list[_Lead], has_searched: bool) -> Iterator[str]:
    words = name.replace("_", " ")
    article = "An" if words[0].lower() in "aeio" else "A"
    yield f"[types.{name if name.isidentifier() and name.isascii() else _quoted(name)}]\n"
    yield f"description = {_quoted(f'{article} {words}')}\n"
    yield "examples = []  # Add a few, written as your text writes them.\n"
    for place, lead in enumerate(leads[:_CLASSES_SHOWN]):
        mark = "" if place == 0 and _is_called(lead, words) else "# "
        about = ": ".join(filter(None, [lead.item.label, lead.item.description]))
        size = f"{lead.size:,} members" if lead.size else "Members"
        yield f'{mark}{lead.relation} = ["Q{lead.item.id}"]  {_comment(about)}'
        yield _comment(f"  {size}, such as {', '.join(lead.members)}")
        if lead.foreign:
            names = _comment(", ".join(lead.foreign.values()))
            yield f"{mark}exclude = {json.dumps(list(lead.foreign))}  {names}"
        if not mark and sum(map(str.islower, lead.members)) > len(lead.members) / 2:
            yield 'match = "anywhere"\n'
    if not leads:
        yield _comment("No class was found." if has_searched else "Pass --kb to find its Q-ids.")


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _comment(text: str) -> str:
    return f"# {' '.join(inert(text).splitlines())}\n"
