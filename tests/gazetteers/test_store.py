from contextlib import closing
from pathlib import Path

import pytest

from gazetteers.store.database import Source, Store
from gazetteers.store.rows import Fact, Rows


def test_a_failed_transaction_leaves_nothing():
    with closing(Store(Path("a.db"), writable=True)) as store:
        with pytest.raises(KeyboardInterrupt), store.transaction():
            source = store.put_source(Source.new("a", "a.nt", "en", "everything"))
            store.add(source, Rows(facts=[Fact(1, 31, 5)]))
            store.set_meta("done", "")
            raise KeyboardInterrupt
        assert (store.sources(), store.facts([1], [1]), store.meta("done")) == ([], {}, None)


def test_names_stay_text_in_sql(found, write):
    name = "Bobby'); DROP TABLE names; --"
    assert found(f"a {name} b", f"X={write('t.txt', name)}") == [f"{name}/X"]
