"""Patterns, shapes and kinds, from the type set through to `predict`."""

import pytest

from bondner import BondnerError, EntityType, Tagger, TypeSet


def patterns(*written):
    return TypeSet({"X": EntityType(patterns=written)})


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        (r"RFC-\d{4}-\d+", "See RFC-2020-17, or [RFC-2021-9].", ["RFC-2020-17", "RFC-2021-9"]),
        (r"#\d+", "It closes #12.", ["#12"]),
        (r"# \d+", "It closes #12.", ["#12"]),
        (r"\w+\(\)", "Call io.close() now.", ["close()"]),
        (r"\S+@\S+", "Write to a@example.org.", ["a@example.org"]),
        (r"PR-\d+", "See https://example.org/PR-7 now.", ["PR-7"]),
        (r"\d+", "COVID-19 cost 1.5, or 2x, or 7.", ["7"]),
    ],
)
def test_a_pattern_matches_the_text_as_written(found, pattern, text, expected):
    assert found(text, types=patterns(pattern)) == [f"{words}/X" for words in expected]


def test_types_by_name_alone_find_their_values(found):
    text = "Invoice AB-7731 for 80 € is due on 2 May 2025; ask a@example.org or +44 20 7946 0958."
    types = TypeSet.load("invoice number, amount, date, email address, phone number")
    assert found(text, types=types) == [
        *("AB-7731/invoice_number", "80 €/amount", "2 May 2025/date"),
        *("a@example.org/email_address", "+44 20 7946 0958/phone_number"),
    ]


def test_examples_find_their_shapes(found):
    types = {
        "ticket": EntityType("A ticket, such as INC-20417"),
        "app": EntityType(examples=("com.example.app", "setup.exe")),
    }
    text = "INC-9 and ISO-9001 concern org.other.tool.beta and patch.exe."
    assert found(text, types=TypeSet(types)) == [
        *("INC-9/ticket", "org.other.tool.beta/app", "patch.exe/app")
    ]


def test_the_words_nearby_choose_among_types_of_one_kind(labelled):
    text = "Date of birth: 3 May 1980. It is due by 4 June 2025. We met on 5 July 2020."
    birth, due, other = labelled(text, types=TypeSet.load("due date, birth date"))
    assert [span.label for span in (*birth.spans, *due.spans)] == ["birth_date", "due_date"]
    assert (other.spans, other.undecided[0].types) == ((), ("due_date", "birth_date"))


def test_roles_share_what_is_known_of_people(found):
    types = TypeSet({role: EntityType(kind="person") for role in ("buyer", "seller")})
    text = "The seller is Maria Zorbak. The buyer is Peter Ulu."
    assert found(text, types=types) == ["Maria Zorbak/seller", "Peter Ulu/buyer"]


def test_a_type_that_describes_people_finds_them(found):
    types = TypeSet({"reporter": EntityType("A person who found a fault")})
    text = "Found by Maria Zorbak of the Zembla Safety Institute."
    assert found(text, types=types, candidates=None) == ["Maria Zorbak/reporter"]


def test_an_unknown_kind_names_the_known_ones(write):
    with pytest.raises(BondnerError, match=r"line 2.*'dat' is no kind.*date"):
        TypeSet.load(write("t.toml", '[types.due]\nkind = "dat"\n'))


TYPES = (
    """[types.LOC]\nexamples = ["Oslo"]\n[types.card]\n[types.ticket]\npatterns = ['T-\\d+']\n"""
)


@pytest.fixture
def run(bondner, write, encoder):
    write("c.txt", "it rains in Oslo .\n" * 10)
    flags = "--encoder", encoder, "--guesser", "off", "--max-steps", 20, "--candidates", "shape"
    return lambda types, *more: bondner(
        "run", "c.txt", "--types", write("t.toml", types), "-o", "out", *flags, *more
    )


def test_patterns_and_checks_travel_with_the_model(run):
    assert "LOC: 10 spans  Oslo" in run(TYPES).err
    text = "T-12: card 4111 1111 1111 1111, not 4111 1111 1111 1112."
    entities = Tagger.load("out").entities(text)
    assert [(text[e.start : e.end], e.label) for e in entities if e.label != "LOC"] == [
        ("T-12", "ticket"),
        ("4111 1111 1111 1111", "card"),
    ]


def test_run_stops_before_training_on_a_type_with_no_label(run, tmp_path):
    types = f'{TYPES}[types.dish]\nexamples = ["stew"]\n'
    done = run(types)
    assert (done.code, "nothing was labelled as dish" in done.err) == (1, True)
    assert not (tmp_path / "out" / "model").exists()
    assert run(types, "--allow-empty-types").code == 0
