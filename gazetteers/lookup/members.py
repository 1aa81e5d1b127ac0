"""What a class holds, for a user who must judge whether it is the right one."""

from typing import NamedTuple

from gazetteers.store.database import Store
from gazetteers.store.rows import INSTANCE_OF, SUBCLASS_OF, NameKind

_POOL = 2_000
_UNDER = f"""WITH RECURSIVE
    edges AS MATERIALIZED (SELECT item, value FROM facts WHERE property = {SUBCLASS_OF}),
    under(id) AS (VALUES (?) UNION SELECT item FROM edges JOIN under ON value = id)"""


class Members(NamedTuple):
    """`relation` is the type set's key that selects them."""

    relation: str
    size: int
    names: list[str]


def members_of(store: Store, class_id: int, most: int) -> Members:
    """Give the instances, or the subclasses where those are the many, as with diseases."""
    select = f"SELECT DISTINCT item FROM facts WHERE property = {INSTANCE_OF} AND value IN under"
    instances = [item for (item,) in store.query(f"{_UNDER} {select}", class_id)]
    below = store.query(f"{_UNDER} SELECT id FROM under", class_id)
    subclasses = [item for (item,) in below if item != class_id and item > 0]
    items = max(instances, subclasses, key=len)
    # Low Q-ids are of well-known things.
    pool = sorted(items, key=abs)[:_POOL]
    sql = f"""SELECT item, min(name) FROM names WHERE kind = {NameKind.LABEL:d}
        AND item IN (SELECT value FROM json_each(?)) GROUP BY item ORDER BY abs(item)"""
    names = [name for _, name in store.query(sql, pool)]
    relation = "instance_of" if items is instances else "subclass_of"
    return Members(relation, len(items), names[:: max(1, len(names) // most)][:most])
