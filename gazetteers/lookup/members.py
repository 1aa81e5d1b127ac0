"""What a class holds, for a user who must judge whether it is the right one."""

from typing import NamedTuple

from gazetteers.store.database import Store
from gazetteers.store.rows import INSTANCE_OF, SUBCLASS_OF, NameKind

_POOL = 2_000
# Stray edges put these under unrelated classes: a city is a "municipal corporation".
_FAMILIES = (
    {486972: "human settlement", 515: "city", 56061: "administrative territorial entity"},
    {5: "human"},
)
_LARGE_SHARE = 0.01
_UNDER = f"""WITH RECURSIVE
    edges AS MATERIALIZED (SELECT item, value FROM facts WHERE property = {SUBCLASS_OF}),
    under(id) AS (VALUES (?) UNION SELECT item FROM edges JOIN under ON value = id)"""


class Members(NamedTuple):
    """`relation` is the type set's key that selects them. `foreign` branches are left out."""

    relation: str
    size: int
    names: list[str]
    foreign: dict[str, str]


def members_of(store: Store, class_id: int, most: int) -> Members:
    """Give the instances, or the subclasses where those are the many, as with diseases."""
    select = f"SELECT DISTINCT item FROM facts WHERE property = {INSTANCE_OF} AND value IN under"

    def under(root: int, query: str) -> set[int]:
        return {item for (item,) in store.query(f"{_UNDER} {query}", root)}

    instances, below = under(class_id, select), under(class_id, "SELECT id FROM under")
    foreign = {}
    for family in _FAMILIES:
        is_kin = any(class_id in under(root, "SELECT id FROM under") for root in family)
        for root, name in () if is_kin else family.items():
            shared = instances & under(root, select)
            if _LARGE_SHARE * len(instances) < len(shared) < len(instances):
                foreign[f"Q{root}"], instances = name, instances - shared
    subclasses = {item for item in below if item != class_id and item > 0}
    items = max(instances, subclasses, key=len)
    # Low Q-ids are of well-known things.
    pool = sorted(items, key=abs)[:_POOL]
    sql = f"""SELECT item, min(name) FROM names WHERE kind = {NameKind.LABEL:d}
        AND item IN (SELECT value FROM json_each(?)) GROUP BY item ORDER BY abs(item)"""
    names = [name for _, name in store.query(sql, pool)]
    relation = "instance_of" if items is instances else "subclass_of"
    return Members(relation, len(items), names[:: max(1, len(names) // most)][:most], foreign)
