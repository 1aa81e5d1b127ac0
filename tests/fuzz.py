"""Fuzz one parser with atheris: anything but our own error is a bug. Not run by pytest.

python -m tests.fuzz PARSER -max_total_time=600
"""

import io
import json
import logging
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["corpora", "gazetteers"]):
    from corpora import BondnerError, ReadOptions, read_corpus, read_labels
    from corpora.formats import conll, html, jsonl
    from corpora.text.segmenting import segment
    from gazetteers import TypeSet
    from gazetteers.sources.dumps.reading import Position, read_dump
    from gazetteers.sources.termlists import read_term_lines, read_term_table

from tests.support import facts


def corpus(path):
    list(segment(read_corpus(path)))


def labels(path):
    list(read_corpus(path, ReadOptions()))
    sentences = list(read_labels(path))
    for writer in (conll, jsonl, html):
        out = io.StringIO()
        writer.write(sentences, out)
        out.getvalue().encode()


def terms(path):
    list(read_term_lines(path, "X"))
    list(read_term_table(path, TypeSet()))


def dump(path):
    list(read_dump([path.read_bytes()], "dump", "en", {31, 279}, Position(), jobs=1))


SPAN = {"start": 0, "end": 4, "label": "LOC"}
RECORD = {"text": "Oslo a", "tokens": ["Oslo", "a"], "ner_tags": ["B-LOC", "O"], "spans": [SPAN]}
DOUBT = {"text": "a b", "spans": [], "undecided": [{"start": 0, "end": 1, "reason": "x"}], "id": 1}
RESULT = {"result": [{"value": {"start": 0, "end": 1, "labels": ["X"]}}]}
TASKS = [{"str_words": ["a"], "tags": [0]}, {"data": {"text": "a"}, "annotations": [RESULT]}]
TYPES = "[types.a]\ninstance_of=['Q5']\nwhere={P1=['Q2']}\npatterns=['a{2}']\nterms=['a.toml']\n"
# Each parser's file name, the function that reads it, and a valid start for the fuzzer.
PARSERS = {
    "text": ("a.txt", corpus, "Zoë met Dr. Ada in\nthe U.S. today.\n\nThen “she” left.\n"),
    "conll": ("a.conll", labels, "-DOCSTART- O\n\n# c\nNew\tB-LOC\nYork\tE-LOC\n\n# NN O\n"),
    "json": ("a.jsonl", labels, f"{json.dumps(RECORD)}\n{json.dumps(DOUBT)}\n"),
    "json-array": ("a.json", labels, json.dumps(TASKS, indent=1)),
    "table": ("a.csv", corpus, 'sep=;\nTitle\nid;text\n1;"a\nb"\n'),
    "terms": ("a.tsv", terms, 'My list\nterm\ttype\n\'=Oslo\tLOC\n"a"\tloc\n'),
    "types": ("a.toml", TypeSet.load, TYPES + "[types.b]\nextends='conll.PER'\n"),
    "json-dump": ("a.json", dump, facts.json_dump([facts.entity(facts.WORLD[i]) for i in (3, -1)])),
    "nt-dump": ("a.nt", dump, facts.n_triples(facts.WORLD[13:15])),
}

if __name__ == "__main__":
    name, parse, seed = PARSERS[sys.argv[1]]
    logging.disable()
    with tempfile.TemporaryDirectory() as scratch:
        path, seeds = Path(scratch, name), Path(scratch, "seeds")
        seeds.mkdir()
        (seeds / "seed").write_text(seed, "utf-8")
        Path(scratch, "tag_to_id.json").write_text('{"O": 0, "B-X": 1}')

        def attempt(data):
            path.write_bytes(data)
            try:
                parse(path)
            except BondnerError:
                return

        atheris.Setup([sys.argv[0], str(seeds), "-timeout=20", *sys.argv[2:]], attempt)
        atheris.Fuzz()
