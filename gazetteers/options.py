"""Where Wikidata is, and where bondner keeps what it fetches and builds for itself."""

import os
from dataclasses import dataclass
from pathlib import Path

ENDPOINT = "https://query.wikidata.org/sparql"


@dataclass(frozen=True)
class WikidataOptions:
    """How to reach Wikidata.

    Args:
        endpoint: The SPARQL endpoint.
        contact: Your e-mail or web address, for Wikimedia; by default `BONDNER_CONTACT`.
        cache: The file that keeps the answers; by default, one in your cache folder.
        offline: Fetch nothing from anywhere, models included.
        max_requests: Ask no more often, and go on with what was given.
    """

    endpoint: str = ENDPOINT
    contact: str | None = None
    cache: Path | None = None
    offline: bool = False
    max_requests: int | None = None

    @property
    def cache_path(self) -> Path:
        return Path(self.cache) if self.cache else cache_folder() / "wikidata.db"


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("BONDNER_CACHE_DIR") or user_cache_path("bondner"))
