"""One source within a file."""

from dataclasses import dataclass
from pathlib import Path

from gazetteers.store.database import Source, Store


@dataclass(frozen=True)
class Layer:
    """Where to find one source; unlike a connection, it can be sent to a worker.

    `peers` are the sources whose facts it shares. A `live` layer is the cache of an endpoint.
    """

    path: Path
    source: Source
    peers: tuple[int, ...]
    live: bool = False

    @property
    def has_items(self) -> bool:
        """Say whether it is of Wikidata, as neither a term list nor `builtin` is."""
        return self.live or (bool(self.source.properties) and self.source.name != "builtin")


def layers_of(store: Store) -> list[Layer]:
    sources = store.sources()
    return [Layer(store.path, source, tuple(s.id for s in sources)) for source in sources]
