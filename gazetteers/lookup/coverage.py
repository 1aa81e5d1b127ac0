"""Whether a file holds what a type set and a language need. Where it does not, we say so."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import msgspec

from corpora import BondnerError
from corpora.runtime import log
from corpora.text import language_tags
from gazetteers.lookup.lexicon import Lexicon
from gazetteers.sources.specs import SourceSpec
from gazetteers.sources.termlists import holds_decisions
from gazetteers.store.database import Store
from gazetteers.store.layers import Layer, layers_of
from gazetteers.store.rows import number
from gazetteers.typesets import EntityType, TypeSet

UNCLASSED_SHARE = "unclassed"
"""In a gazetteer's `meta`: how many of its items have a class that it knows nothing of."""


def stored_types(store: Store) -> TypeSet | None:
    """Give the type set that a gazetteer was built for."""
    stored = store.meta("types")
    return msgspec.json.decode(stored, type=TypeSet) if stored else None


def own_types(specs: Sequence[SourceSpec]) -> TypeSet | None:
    """Unite the type sets that the sources bring; None if one of them brings none."""
    # Decisions mend the labels of a type set; they do not stand for one.
    if all(spec.kind == "terms" and holds_decisions(spec.location) for spec in specs):
        return None
    united = TypeSet()
    for spec in (spec for spec in specs if spec.kind != "terms"):
        if spec.kind != "gazetteer":
            return None
        with closing(Store(Path(spec.location))) as store:
            if (own := stored_types(store)) is None:
                return None
        added = {name: kind for name, kind in own.types.items() if name not in united.types}
        united = TypeSet({**united.types, **added}, united.exhaustive or own.exhaustive)
    return united


def usable_layers(store: Store, types: TypeSet, language: str) -> list[Layer]:
    layers = layers_of(store)
    usable = [layer for layer in layers if layer.source.language in language_tags(language)]
    if others := sorted({layer.source.language for layer in layers if layer not in usable}):
        message = f"{store.path} holds names in {', '.join(others)}, not in {language}"
        if not usable:
            raise BondnerError(f"{message}. Pass --language {others[0]}, or build it again")
        if not any(layer.source.language != "mul" for layer in usable):
            log.warning("%s; only its term lists and builtin names are used.", message)
    from_wikidata = [layer for layer in usable if layer.has_items]
    if from_wikidata:
        _warn_of_gaps(store, from_wikidata, types)
    return usable


def _warn_of_gaps(store: Store, layers: list[Layer], types: TypeSet) -> None:
    fetched = {property_id for layer in layers for property_id in layer.source.properties}
    built_for = stored_types(store)
    if (share := float(store.meta(UNCLASSED_SHARE) or 0)) > 0.5:
        log.warning(
            "%s lacks the classes of %.0f%% of its items, so their names may stay undecided. "
            "A filtered dump must keep the items that have P279.",
            *(layers[0].source.name, 100 * share),
        )
    if built_for is None and (
        cut := [x.source.name for x in layers if x.source.coverage == "types"]
    ):
        log.warning("%s holds only some types' names from %s.", store.path, ", ".join(cut))
    for name, kind in types.types.items():
        if lacking := [key for key in kind.where if number(key) not in fetched]:
            gap = f"lacks the property {', '.join(lacking)}"
        elif built_for and kind.selects_items and not _covers(store, layers[0], built_for, kind):
            gap = f"was built for other types ({', '.join(built_for.types)})"
        else:
            continue
        log.warning(
            "%s %s, so it lacks names of %s. Build it again with these --types.",
            *(store.path, gap, name),
        )


def _covers(store: Store, layer: Layer, built_for: TypeSet, wanted: EntityType) -> bool:
    """Say whether every class of the wanted type lies under a class that the build kept."""
    taxonomy = Lexicon(layer, built_for, store).taxonomy
    broader = [kind for kind in built_for.types.values() if kind.where in ({}, wanted.where)]
    return any(kind.selects_items for kind in broader) and all(
        any(
            taxonomy.reaches(number(class_id), number(root))
            for kind in broader
            for root in getattr(kind, relation)
        )
        for relation in ("instance_of", "subclass_of")
        for class_id in getattr(wanted, relation)
    )
