"""`redact` removes the entities, and nothing else."""

import json
from pathlib import Path

import numpy as np
import pytest

from ner.data.tagset import TagSet
from pipelines.redacting.mentions import Names, merged, without

SAID, CLEAN = "Cy Wren visited Perth .", "[PER] visited [LOC] ."


@pytest.fixture
def redacted(bondner, model, write):
    def redacted(name, content, *options, output=None):
        done = bondner(
            "redact", model, write(name, content), "-o", output or f"clean-{name}", *options
        )
        assert done.code == 0, done.err
        return Path(output or f"clean-{name}").read_bytes().decode()

    return redacted


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("a.txt", "{0}\r\n\r\n\r\n  {0}\r\n"),
        ("a.md", "{0}\n\n\n{0}\n"),
        ("a.csv", '\ufeffReport\r\n;text;sum\r\n1;{0};=1+2\r\n2;;"a;b"\r\n'),
        ("a.tsv", "id\tbody\n7\t{0}\n"),
        ("a.jsonl", '{{"id": 3, "text": "{0}", "tags": ["x"], "more": {{"a": null}}}}\n'),
        ("a.json", '[\n{{"text": "{0}"}},\n{{"text": ""}}\n]\n'),
    ],
)
def test_a_file_keeps_its_shape(redacted, name, shape):
    assert redacted(name, shape.format(SAID)) == shape.format(CLEAN)


def test_only_the_chosen_types_go(redacted, bondner, model):
    assert redacted("a.txt", SAID, "--only", "loc") == "Cy Wren visited [LOC] .\n"
    assert "it has LOC, PER" in bondner("redact", model, "a.txt", "--only", "DATE").err


@pytest.mark.parametrize("format", ["jsonl", "documents", "label-studio", "gliner", "conll"])
def test_no_field_of_our_own_files_keeps_the_text(redacted, bondner, write, terms, format):
    name = {"label-studio": "a.json", "gliner": "a.json", "conll": "a.conll"}.get(format, "a.jsonl")
    listed = "--kb", terms("Cy Wren=PER; Perth=LOC"), "--guesser", "off", "--no-builtin"
    bondner("label", write("raw.txt", SAID), *listed, "--format", format, "-o", name)
    clean = redacted(name, Path(name).read_bytes())
    assert "visited" in clean
    assert not any(word in clean for word in ("Cy", "Wren", "Perth"))


def test_another_field_that_repeats_an_entity_is_named(bondner, model, write):
    write("a.jsonl", json.dumps({"text": SAID, "from": "cy wren"}))
    assert "'from' is kept" in bondner("redact", model, "a.jsonl").err
    both = bondner("redact", model, "a.jsonl", "--text-column", "text", "--text-column", "from")
    assert ("wren" in both.out, json.loads(both.out)["text"]) == (False, CLEAN)


def test_a_format_that_would_lose_fields_or_not_open_is_refused(bondner, model, write):
    write("a.csv", f"text,sum\n{SAID},1\n")
    assert "Use .csv" in bondner("redact", model, "a.csv", "-o", "b.xlsx").err
    assert "no place for the other fields" in bondner("redact", model, "a.csv", "-o", "b.txt").err
    assert not Path("b.txt").exists()


def test_every_other_mention_goes_but_no_ordinary_word():
    names = Names(people=["PER"])
    for text, label, score in [
        ("Rose Ødegård", "PER", 0.9),
        ("New York", "LOC", 1),
        ("picked", "LOC", 0.1),
    ]:
        names.add(text, label, score)
    text = "Ms ØDEGARD's rose, picked by Rose in new\nyork, is New. Roses!"
    expected = "Ms [PER]'s rose, picked by [PER] in [LOC]\n, is New. Roses!"
    assert without(text, merged(names.mentions(text))) == expected


def test_a_word_goes_if_its_wanted_types_together_are_likely_enough():
    chances = [[0.97, 0.01, 0.01, 0.01, 0], [0.99, 0.01, 0, 0, 0], [0.1, 0.05, 0, 0.85, 0]]
    scores = np.log(np.array(chances, np.float32) + 1e-9)

    def covered(*types):
        return [(s.start, s.label) for s in TagSet("AB").cover(scores, types, 0.025)]

    assert (covered("A", "B"), covered("A")) == ([(0, "A"), (2, "B")], [(2, "A")])
