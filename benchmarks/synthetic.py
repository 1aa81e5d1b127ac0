"""Generated names, text and dumps, so that speed can be measured with no download."""

import json
import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks.common import ROOT

SYLLABLES = [c + v + end for c in "bdfghklmnprstvz" for v in "aeiou" for end in ("", "n", "r", "l")]
CLASSES = (5, 5, 515, 4830453, 11424, 13442814)
_LANGUAGES = [a + b for a in "abcdfghijk" for b in "aeo"]


def name(number: int) -> str:
    """Give each number its own name, of two words."""
    digits, parts = number * 7919 % len(SYLLABLES) ** 4, []
    for _ in range(4):
        digits, digit = divmod(digits, len(SYLLABLES))
        parts.append(SYLLABLES[digit])
    return "{}{} {}{}".format(*parts).title()


def write_text(path: Path, words: int, names: int) -> None:
    """Vary the example corpus with ever new names and words, as real text has."""
    chance = random.Random(0)
    lines = [
        line.split() for line in (ROOT / "examples" / "news.txt").read_text("utf-8").splitlines()
    ]
    with path.open("w", encoding="utf-8") as file:
        while words > 0:
            line = list(chance.choice(lines))
            plain = [index for index, word in enumerate(line) if word.isalpha() and word.islower()]
            first, second = chance.sample(plain, 2)
            line[first] = name(chance.randrange(2 * names))
            line[second] = "".join(chance.choices(SYLLABLES, k=3))
            words -= len(line) + 1
            file.write(" ".join(line) + "\n")


def small_entity(number: int) -> dict:
    return {
        "type": "item",
        "id": f"Q{20_000_000 + number}",
        "labels": {"en": {"language": "en", "value": name(2 * number)}},
        "aliases": {"en": [{"language": "en", "value": name(2 * number + 1)}]},
        "claims": {"P31": [_statement("P31", CLASSES[number % len(CLASSES)])]},
        "sitelinks": {"enwiki": {"site": "enwiki", "title": name(2 * number), "badges": []}},
    }


def full_size_lines(count: int) -> Iterator[bytes]:
    """Give entities with many languages, statements and references, as the real dump has."""
    chance = random.Random(0)

    def padding() -> tuple[str, str]:
        texts = {x: {"language": x, "value": name(chance.getrandbits(30))} for x in _LANGUAGES}
        claims = {}
        for number in chance.sample(range(300, 1500), chance.randint(5, 30)):
            statement = _statement(f"P{number}", chance.getrandbits(24))
            snaks = {"P248": [_statement("P248", chance.getrandbits(12))["mainsnak"]]}
            statement["id"] = f"Q1${chance.getrandbits(128):032X}"
            statement["references"] = [{"hash": f"{chance.getrandbits(160):040x}", "snaks": snaks}]
            claims[f"P{number}"] = [statement]
        return json.dumps(texts)[1:-1], json.dumps(claims)[1:-1]

    paddings = [padding() for _ in range(200)]
    for number in range(count):
        texts, claims = paddings[number % len(paddings)]
        line = json.dumps(small_entity(number))
        line = line.replace('"labels": {', f'"descriptions": {{{texts}}}, "labels": {{{texts}, ')
        yield line.replace('"claims": {', f'"claims": {{{claims}, ').encode()


def write_dump(path: Path, lines: Iterator[bytes]) -> int:
    """Write a gzip JSON dump, and give its size before compression."""
    from isal import igzip

    with igzip.open(path, "wb", compresslevel=3) as file:
        for number, line in enumerate(lines):
            file.write((b",\n" if number else b"[\n") + line)
        file.write(b"\n]\n")
        return file.tell()


def _statement(property_id: str, item: int) -> dict:
    value = {"entity-type": "item", "numeric-id": item, "id": f"Q{item}"}
    snak = {"snaktype": "value", "property": property_id, "datatype": "wikibase-item"}
    snak["datavalue"] = {"value": value, "type": "wikibase-entityid"}
    return {"mainsnak": snak, "type": "statement", "rank": "normal"}
