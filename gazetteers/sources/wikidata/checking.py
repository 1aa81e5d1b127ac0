"""One query of each shape, about things whose answers are known."""

from collections.abc import Callable, Iterator
from functools import partial

from corpora import BondnerError
from gazetteers.options import WikidataOptions
from gazetteers.sources.wikidata import queries
from gazetteers.sources.wikidata.client import Client
from gazetteers.store.rows import INSTANCE_OF

_NORWAY, _CITY, _COUNTRY = 20, 515, 6256


def query_checks(options: WikidataOptions) -> Iterator[tuple[str, Callable[[], str]]]:
    client = Client(options, is_patient=False)

    def check(query: str, column: str, wanted: str) -> str:
        rows = client.select(query)
        if not any(row.get(column, "").endswith(wanted) for row in rows if column in row):
            raise BondnerError(f"its {len(rows)} rows lack the known answer {wanted}".strip())
        return f"{len(rows)} rows"

    for name, *asked in (
        ("items by name", queries.items_named(["Norway"], "en"), "item", f"/Q{_NORWAY}"),
        ("names of items", queries.names_of([_NORWAY], "en"), "name", "Norway"),
        ("facts", queries.facts_of([_NORWAY], [INSTANCE_OF]), "via", str(INSTANCE_OF)),
        ("superclasses", queries.parents_of([_CITY]), "item", f"/Q{_CITY}"),
        ("members", queries.holders(INSTANCE_OF, [_COUNTRY], "LIMIT 5"), "value", f"/Q{_COUNTRY}"),
    ):
        yield name, partial(check, *asked)
