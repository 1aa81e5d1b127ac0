"""Where the service is, who is asking, and how long to wait when it says no."""

import os
import re
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path
from urllib.parse import quote

from corpora import BondnerError
from corpora.runtime import log, quoted
from gazetteers.store.locations import cache_folder

ENDPOINT = "https://query.wikidata.org/sparql"
API = "https://www.wikidata.org/w/api.php"
MAX_ANSWER_BYTES = 200_000_000

OFFLINE_CHOICES = "--offline (the cache alone), --kb builtin, a term list, a dump or a gazetteer"


@dataclass(frozen=True)
class WikidataOptions:
    """How to reach Wikidata. With `offline`, nothing is fetched from anywhere."""

    endpoint: str = ENDPOINT
    contact: str | None = None
    cache: Path | None = None
    offline: bool = False

    @property
    def cache_path(self) -> Path:
        return Path(self.cache) if self.cache else cache_folder() / "wikidata.db"


def user_agent(contact: str | None) -> str:
    contact = (contact or os.environ.get("BONDNER_CONTACT") or "").strip()
    if not contact:
        _warn_of_missing_contact()
    # A header holds one line of ASCII; anything else is percent-encoded.
    shown = re.sub(r"[^ -~]", lambda match: quote(match[0], errors="replace"), contact)
    return f"bondner/{metadata.version('bondner')} ({shown or 'no contact given'})"


@cache
def _warn_of_missing_contact() -> None:
    log.warning(
        "Wikimedia asks who is calling, and may slow or refuse those who do not say. "
        "Give your e-mail address or web page with --contact or BONDNER_CONTACT."
    )


def refusal(url: str) -> BondnerError:
    return BondnerError(
        f"{url} refused access (403). Give your e-mail address or web page with --contact or "
        "BONDNER_CONTACT. If you did, a ban for too many requests lasts up to a day."
    )


def check_url(url: str) -> None:
    if not re.fullmatch(r"https?://[!-~]+", url):
        raise BondnerError(f"{quoted(url)} is not an http or https address")
