import json

import pytest

from corpora import read_labels
from corpora.text.tokens import token_bounds
from ner import Tagger


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "Dr. O'Hare's U.S. firm can't.", "Dr. O'Hare 's U.S. firm ca n't ."),
        ("en", "AT&T paid $4.5m (12%) for Node.js", "AT&T paid $ 4.5m ( 12 % ) for Node.js"),
        ("en", "Oslo-based C++ and COVID-19...", "Oslo - based C++ and COVID-19 ..."),
        ("en", "See http://a.org/b), or a@b.org.", "See http://a.org/b ) , or a@b.org ."),
        ("fr", "l'Europe et Saint-Denis", "l' Europe et Saint-Denis"),
        ("de", "z.B. Nr. 3 in Baden-Baden.", "z.B. Nr. 3 in Baden-Baden ."),
        ("hi", "मुंबई भारत में है।", "मुंबई भारत में है ।"),
        ("zh", "在北京用GPU", "在 北 京 用 GPU"),
    ],
)
def test_tokens(language, text, expected):
    assert [text[start:end] for start, end in token_bounds(text, language)] == expected.split()


def test_every_way_in_cuts_alike(bondner, write, model):
    text = "Bo Tern visited d'Lima, St.Oslo and मुंबई"
    write("a.txt", text)
    write("spans.jsonl", json.dumps({"text": text, "spans": []}))
    bondner("label", "a.txt", "--candidates", "shape", "-o", "labelled.jsonl")
    bondner("predict", model, "a.txt", "-o", "predicted.jsonl")
    labelled, predicted, spans = read_labels(["labelled.jsonl", "predicted.jsonl", "spans.jsonl"])
    assert labelled.tokens == predicted.tokens == spans.tokens
    entities = Tagger.load(model).entities(text)
    assert [(e.start, e.end) for e in entities] == list(map(predicted.characters, predicted.spans))
