"""What each kind finds. Brackets mark a checked value, and braces a likely one."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazetteers import EntityType, TypeSet
from gazetteers.kinds import with_kinds
from values import CHECKED_KINDS, VALUE_KINDS, find_kind

MARKED = [
    ("date", "en", "[2023-11-05], [5 Nov 2023], [Friday, May 3rd, 2019], [28/02/23], in {1999}"),
    ("date", "en", "not 31/31/2020, and 2 may fail"),
    ("date", "de", "am [3. März 2024] oder [03.04.2024]"),
    ("date", "es", "el [3 de marzo de 2024]"),
    ("time", "en", "at [14:05], [9:30 pm] or [7am], not 99:99"),
    ("datetime", "en", "on [2023-11-05 14:05:09]"),
    (
        "money",
        "en",
        "[$1,200.50], [EUR 12], [30 €], [£4k], [US$ 2 million], {five dollars}, 7 cats",
    ),
    ("percent", "en", "[12.5%] or [ten per cent]"),
    ("number", "en", "{3}, {1 1/2}, {2½}, {4-6} and {two}"),
    ("quantity", "en", "{250 ml}, {3kg} and {2 metres}"),
    ("unit", "en", "2 {tbsp} or 1 {cup}"),
    ("age", "en", "a {34}-year-old, aged {7}, in room 12"),
    ("email", "en", "to [a.b+c@mail.example.org]."),
    ("url", "en", "see [https://example.org/a?b=1], or [example.com/x]."),
    ("domain", "en", "[example.com] and {example.de}, but not a@example.com or notes.txt"),
    ("ip", "en", "[192.0.2.1] and [2001:db8::1], not 999.1.1.1 or 1.2.3"),
    ("hash", "en", f"[{'0a' * 16}], {{3f9c2ab}}, not defaced"),
    ("path", "en", r"{/etc/hosts}, {C:\Temp\a.dll} and {src/main.py}, not and/or"),
    ("version", "en", "{v2}, {1.4.0rc1} and Python {3.12}"),
    ("phone", "en", "[+44 20 7946 0958], [(202) 555-0143], {020 7946 0958}, not 2023-11-05"),
    ("phone", "de", "unter [030-123456]"),
    ("card", "en", "[4111 1111 1111 1111], not 4111 1111 1111 1112"),
    ("iban", "en", "[GB82 WEST 1234 5698 7654 32] or {GB83WEST12345698765432}"),
    ("ssn", "en", "[536-90-4399] or {000-12-3456}"),
    ("address", "en", "at {12 Mill Road, Leeds LS1 4AB} by noon, or {Hauptstraße 5, 10115 Berlin}"),
    ("postcode", "en", "{SW1A 1AA} or Ohio {43215}"),
    ("title", "en", "a {civil engineer}"),
    ("colour", "en", "{red} or {green}"),
]


@pytest.mark.parametrize(("kind", "language", "marked"), MARKED)
def test_what_a_kind_finds(kind, language, marked):
    shown = text = re.sub(r"[][{}]", "", marked)
    for start, end, score in sorted(find_kind(kind, text, language), reverse=True):
        if score >= 0.5:
            opening, closing = "[]" if score == 1 else "{}"
            shown = shown[:start] + opening + shown[start:end] + closing + shown[end:]
    assert shown == marked
    assert "[" not in marked or kind in CHECKED_KINDS


@given(st.text("aA1 .,-/:@$€\n()+", max_size=30) | st.text(max_size=10))
def test_any_text_gives_spans_inside_it(text):
    for kind in VALUE_KINDS:
        for start, end, score in find_kind(kind, text, "en"):
            assert 0 <= start < end <= len(text)
            assert 0 < score <= 1


@pytest.mark.parametrize(
    ("name", "given", "kinds"),
    [
        ("dueDate", EntityType(), ("date",)),
        ("EMAIL_ADDRESS", EntityType(), ("email",)),
        ("x", EntityType("The customer's phone number"), ("phone",)),
        ("x", EntityType("A person who reported a bug"), ("person",)),
        ("x", EntityType("A town, region or country"), ("place",)),
        ("x", EntityType("A date or time"), ("datetime", "date", "time")),
        ("x", EntityType("How much", examples=("2", "1/2")), ("number",)),
        ("x", EntityType("A version number, such as 1.2.3"), ("version",)),
        ("title", EntityType("The title of a song"), ()),
        ("price", EntityType(examples=("cheap", "dear")), ()),
        ("x", EntityType("A person who is not a singer"), ()),
        ("date", EntityType(kind="none"), ()),
        ("date", EntityType(patterns=("Q[1-4]",)), ()),
    ],
)
def test_a_type_gets_the_kind_that_clearly_fits(caplog, name, given, kinds):
    assert with_kinds(TypeSet({name: given}), "en").types[name].kinds == kinds
    assert ("of the kind" in caplog.text) == bool(kinds)
