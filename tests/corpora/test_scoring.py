import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import classification_report
from seqeval.scheme import IOB2

from corpora import BondnerError, Sentence, Span, score
from corpora.tags import spans_from_tags
from pipelines import evaluate

TAG = st.sampled_from(["O", "B-A", "I-A", "B-geo-loc", "I-geo-loc"])


def sentence(tags, strict):
    return Sentence.from_tokens(["w"] * len(tags), spans_from_tags(tags, strict=strict))


@pytest.mark.parametrize("strict", [False, True])
@given(st.lists(st.lists(st.tuples(TAG, TAG), min_size=1, max_size=8), max_size=4))
def test_scores_agree_with_seqeval(strict, rows):
    gold = [["B-A"], *([pair[0] for pair in row] for row in rows)]
    guess = [["O"], *([pair[1] for pair in row] for row in rows)]
    mode = {"mode": "strict", "scheme": IOB2} if strict else {}
    expected = classification_report(gold, guess, output_dict=True, zero_division=0, **mode)
    ours = score(
        (sentence(a, strict), sentence(b, strict)) for a, b in zip(gold, guess, strict=True)
    )
    for name, own in {**ours.types, "micro avg": ours}.items():
        theirs = [expected[name][key] for key in ("precision", "recall", "f1-score")]
        assert [own.precision, own.recall, own.f1] == pytest.approx(theirs)


def test_an_entity_opened_by_i_counts_unless_strict(write):
    gold = write("gold.conll", "New\tB-LOC\nYork\tI-LOC\n")
    guess = write("guess.conll", "New\tI-LOC\nYork\tI-LOC\n")
    assert evaluate(gold, guess).f1 == 1
    assert evaluate(gold, guess, strict=True).f1 == 0


@pytest.mark.parametrize(
    "tags", ["B-X I-X B-X O", "I-X I-X B-X O", "B-X E-X S-X O", "B-X L-X U-X O"]
)
def test_every_scheme_gives_the_same_spans(tags):
    assert spans_from_tags(tags.split()) == (Span(0, 2, "X"), Span(2, 3, "X"))


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ("a O\n\nb O\nx O\n", "gold.conll, line 5 has 'c', but .*other.conll, line 4 has 'x'"),
        ("a O\n\nb O\n", "line 5 has 'c', but .*other.conll has ended"),
        ("a O\n", "line 4 has 'b', but .*other.conll has ended"),
    ],
)
def test_evaluate_names_the_first_differing_line(write, other, message):
    with pytest.raises(BondnerError, match=message):
        evaluate(write("gold.conll", "# note\na O\n\nb O\nc O\n"), write("other.conll", other))
