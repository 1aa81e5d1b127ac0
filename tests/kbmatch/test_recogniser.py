"""What spaCy's recogniser adds, and what it must not."""

import pytest

from bondner import EntityType, Sentence, TypeSet
from kbmatch.candidates.names import Finder, Look
from kbmatch.evidence import Parsed
from kbmatch.evidence.recogniser import Recogniser, recognised
from kbmatch.text.language import language_of
from kbmatch.text.tagging import Analysis
from kbmatch.text.usage import Usage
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


@pytest.mark.parametrize(("pos", "is_odd"), [("JN", False), ("Jn", True)])
def test_a_name_with_no_proper_noun_is_weighed_as_such(pos, is_odd):
    sentence = Sentence.from_tokens(["Vereinigte", "Staaten"])
    parsed = Parsed(sentence, Analysis(pos, (), ((0, 2, "LOC"),)), [])
    (found,) = Recogniser(TypeSet.load("conll"), language_of("de")).find_in(parsed)
    assert found.types == ("LOC",)
    assert ("spaCy's name has no proper noun" in found.features) is is_odd


@pytest.mark.parametrize(("word", "look"), [("ZORBQ", Look.NAME), ("URGENT", Look.POSSIBLE)])
def test_a_rare_word_in_capitals_is_a_name_whatever_its_tag(word, look):
    sentence = Sentence.from_tokens(["We", "heard", word])
    assert Finder(language_of("en"), Usage()).read(sentence, Analysis("-vn")).looks[2] is look
