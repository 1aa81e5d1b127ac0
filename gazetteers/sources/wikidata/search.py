"""Finding items by name through the Action API."""

from itertools import islice
from typing import Annotated

import msgspec
import requests
from msgspec import Meta, Struct

from corpora import BondnerError
from corpora.runtime import BusyError, PassingError, with_retries
from gazetteers.options import WikidataOptions
from gazetteers.sources.wikidata import queries, service
from gazetteers.sources.wikidata.client import Client
from gazetteers.store.rows import INSTANCE_OF, Item, NameKind, number

_SAMPLE_SIZE = 8
_BLOCK_BYTES = 10_000
_MOST_BLOCKS = 1_000


class _Hit(Struct):
    id: Annotated[str, Meta(pattern=r"^Q[0-9]{1,15}$")]
    label: str | None = None
    description: str | None = None


class _Error(Struct):
    code: str
    info: str = ""


class _Answer(Struct):
    search: list[_Hit] = []
    error: _Error | None = None


def search_wikidata(
    words: str,
    *,
    language: str = "en",
    limit: int = 10,
    contact: str | None = None,
    api: str = service.API,
) -> list[Item]:
    """Find Wikidata's items by their names.

    Args:
        words: What a label or alias begins with.
        language: The language's code, such as en or pt-br.
        limit: The most items.
        contact: Your e-mail or web address, for Wikimedia.
        api: The address of Wikidata's Action API.
    """
    service.check_url(api)
    # Wikimedia asks for `maxlag` only where no person is waiting for the answer.
    parameters = {"action": "wbsearchentities", "format": "json", "type": "item"}
    parameters |= {"search": words, "language": language, "uselang": language, "limit": str(limit)}
    headers = {"User-Agent": service.user_agent(contact)}

    def attempt() -> list[Item]:
        with requests.get(api, parameters, headers=headers, timeout=(4, 30), stream=True) as got:
            body = b"".join(islice(got.iter_content(_BLOCK_BYTES), _MOST_BLOCKS))
        if got.status_code == 403:
            raise service.refusal(api, body)
        answer = _decoded(body, got.status_code)
        if (error := answer.error) is None:
            return [Item(number(h.id), None, h.label, h.description) for h in answer.search]
        cause = f"{api} gave no result ({error.code}: {error.info[:200]})"
        if error.code in ("maxlag", "429", "503"):
            raise BusyError(cause, api, got.headers.get("Retry-After", "5"))
        raise BondnerError(cause)

    try:
        return with_retries(attempt)
    except requests.RequestException:
        raise BondnerError(f"cannot reach {api}. Search a local gazetteer with --kb") from None
    except PassingError as failure:
        raise BondnerError(str(failure)) from None


def sample_members(class_id: int, language: str, options: WikidataOptions) -> list[str]:
    """Give the names of a few direct instances."""
    client = Client(options)
    rows = client.select(queries.holders(INSTANCE_OF, [class_id], f"LIMIT {_SAMPLE_SIZE}"))
    items = [item for row in rows if (item := queries.item_number(row.get("item")))]
    names = client.select(queries.names_of(items, language)) if items else []
    return sorted({row["name"] for row in names if row.get("via") == str(NameKind.LABEL.value)})


def _decoded(body: bytes, status: int) -> _Answer:
    if status != 200:
        return _Answer(error=_Error(str(status), "the request failed"))
    try:
        return msgspec.json.decode(body, type=_Answer)
    except (msgspec.MsgspecError, RecursionError, ValueError):
        return _Answer(error=_Error("malformed", "the answer is not the API's JSON"))
