"""What spaCy's recogniser adds, and what it must not."""

import pytest

from bondner import EntityType, Sentence, TypeSet
from kbmatch.evidence import Parsed
from kbmatch.evidence.recogniser import recognised
from kbmatch.text.tagging import Analysis
from tests.support import facts


def test_dates_and_numbers_are_not_looked_up_as_names(found, write):
    firms = [facts.thing(2000 + n, name, 4830453, 80) for n, name in enumerate(["Thursday", "42"])]
    dump = write("d.nt", facts.n_triples([*facts.WORLD, *firms]))
    types = TypeSet({"firm": EntityType(subclass_of=("Q4830453",), kind="organisation")})
    text = "Acme Inc. sold 42 boats on Thursday."
    assert found(text, dump, types=types, candidates="pos") == ["Acme Inc./firm"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("-- Mr. Ulu Zorbak 's", ["Ulu Zorbak"]),
        ("Zorbak & Ulu & '", ["Zorbak & Ulu"]),
        ("3 1 - 4", []),
    ],
)
def test_a_name_has_letters_and_no_stray_mark_at_its_edge(text, names):
    sentence = Sentence.from_tokens(text.split())
    size = len(sentence.tokens)
    parsed = Parsed(sentence, Analysis("N" * size, (), ((0, size, "PERSON"),)), [])
    assert [sentence.words(*at) for *at, _ in recognised(parsed, frozenset(["mr"]))] == names
