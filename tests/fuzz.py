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
    from gazetteers.sources.termlists import read_term_lines, read_term_table, read_terms_of_type
    from gazetteers.sources.vocabularies import read_obo, read_patterns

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
    list(read_terms_of_type(path, "X"))
    list(read_term_table(path, TypeSet()))


def dump(path):
    list(read_dump([path.read_bytes()], "dump", "en", {31, 279}, Position(), jobs=1))


SPAN = {"start": 0, "end": 4, "label": "LOC"}
RECORD = {"text": "Oslo a", "tokens": ["Oslo", "a"], "ner_tags": ["B-LOC", "O"], "spans": [SPAN]}
DOUBT = {"text": "a b", "spans": [], "undecided": [{"start": 0, "end": 1, "reason": "x"}], "id": 1}
RESULT = {"result": [{"value": {"start": 0, "end": 1, "labels": ["X"]}}]}
TASKS = [{"str_words": ["a"], "tags": [0]}, {"data": {"text": "a"}, "annotations": [RESULT]}]
OTHERS = [
    {"tokenized_text": ["a"], "ner": [[0, 0, "X"]]},
    {"data": "a", "label": [[0, 1, "X"]], "entities": []},
    {"text": "a", "tokens": [{"text": "a"}], "spans": [], "answer": "accept"},
]
TYPES = "[types.a]\ninstance_of=['Q5']\nwhere={P1=['Q2']}\npatterns=['a{2}']\nterms=['a.toml']\n"
# Each parser's file name, the function that reads it, and a valid start for the fuzzer.
PARSERS = {
    "text": ("a.txt", corpus, "Zoë met Dr. Ada in\nthe U.S. today.\n\nThen “she” left.\n"),
    "conll": ("a.conll", labels, "-DOCSTART- O\n\n# c\nNew\tB-LOC\nYork\tE-LOC\n\n# NN O\n"),
    "json": ("a.jsonl", labels, "\n".join(map(json.dumps, [RECORD, DOUBT, *OTHERS]))),
    "json-array": ("a.json", labels, json.dumps(TASKS, indent=1)),
    "conllu": (
        "a.conllu",
        labels,
        "# newdoc\n1-2" + "\t_" * 9 + "\n1\tOslo" + "\t_" * 7 + "\tNE=B-LOC|SpaceAfter=No\n",
    ),
    "brat": ("b.ann", labels, "T1\tLOC 0 4\tOslo\nT2\tX 0 2;5 7\tOs is\nN1\tReference T1 a:b\tc\n"),
    "pubtator": (
        "a.pubtator",
        labels,
        "1|t|Oslo is\n1|a|big\n1\t0\t4\tOslo\tLOC\tD1\n1\tCID\ta\tb\n",
    ),
    "tabs": ("a.tsv", labels, 'text\tlabel\n"a\nb"\t[{"start":0,"end":1,"labels":["X"]}]\n'),
    "patterns": (
        "a.jsonl",
        lambda p: list(read_patterns(p, "X", "en")),
        '{"label": "X", "pattern": [{"LOWER": "a"}]}',
    ),
    "obo": (
        "a.obo",
        lambda p: list(read_obo(p, "X", "en")),
        '[Term]\nid: a\nname: b\nsynonym: "c" EXACT []\n',
    ),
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
        Path(scratch, "b.txt").write_text("Oslo is 🦉 big.\nSo. It is", "utf-8")
        Path(scratch, "tag_to_id.json").write_text('{"O": 0, "B-X": 1}')

        def attempt(data):
            path.write_bytes(data)
            try:
                parse(path)
            except BondnerError:
                return

        atheris.Setup([sys.argv[0], str(seeds), "-timeout=20", *sys.argv[2:]], attempt)
        atheris.Fuzz()
