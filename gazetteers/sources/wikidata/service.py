"""Where the service is, who is asking, and how long to wait when it says no."""

import os
import re
from functools import cache
from importlib import metadata
from urllib.parse import quote

from corpora import BondnerError
from corpora.runtime import log, quoted
from gazetteers.options import ENDPOINT

SUCCESSOR = "https://query-next.wikidata.org/sparql"
DUMP = "https://dumps.wikimedia.org/wikidatawiki/entities/latest-all.json.gz"
API = "https://www.wikidata.org/w/api.php"
MAX_ANSWER_BYTES = 200_000_000

OFFLINE_CHOICES = "--offline (the cache alone), --kb builtin, a term list, a dump or a gazetteer"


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


def hint_at_successor(url: str) -> str:
    if url != ENDPOINT:
        return ""
    return f" That endpoint was due to close in June 2027; its successor is --endpoint {SUCCESSOR}"


def refusal(url: str, body: bytes = b"") -> BondnerError:
    said = " ".join(
        re.sub(
            r"(?s)<(style|script).*?</\1>|<[^>]*>", " ", body[:20_000].decode(errors="replace")
        ).split()
    )
    return BondnerError(
        f"{url} refused access (403). Give your e-mail address or web page with --contact or "
        "BONDNER_CONTACT. If you did, a ban for too many requests lasts up to a day."
        + (f" It said: {quoted(said, 400)}" if said else "")
    )


def check_url(url: str) -> None:
    if not re.fullmatch(r"https?://[!-~]+", url):
        raise BondnerError(f"{quoted(url)} is not an http or https address")
