import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from corpora import Sentence, Span, Undecided
from ner import TrainingConfig
from ner.data.swapping import with_swapped_names
from ner.data.windows import Padded, Window
from ner.model.encoder import Vocabulary

WORDS = st.text(max_size=30) | st.sampled_from(["Oslo", "\u200b", "[SEP]", "</s>"])


def passage(*sentences):
    return [Sentence.from_tokens(words) for words in sentences]


@pytest.fixture(scope="module", params=["encoder", "roberta"])
def vocabulary(request):
    encoder = request.getfixturevalue(request.param)
    return Vocabulary.load(TrainingConfig(encoder=encoder, max_length=16, passage_words=5))


@given(st.lists(st.lists(WORDS, max_size=15), max_size=4), st.booleans())
def test_every_word_is_whole_in_one_window_that_fits(vocabulary, sentences, lead_in):
    cutter = vocabulary.cutter()
    windows = list(cutter.cut(passage(*sentences), lead_in))
    words = [word for words in sentences for word in words]
    alone = [next(cutter.cut(passage([word]), lead_in=False)).ids[1:-1] for word in words]
    assert [w.ids[a:b] for w in windows for a, b in zip(w.heads, w.ends, strict=True)] == alone
    assert all(len(window.ids) <= 16 for window in windows)
    assert all(window.ids.count(vocabulary.tokenizer.sep_token_id) == 1 for window in windows)


def test_words_get_the_subwords_that_they_have_in_running_text(vocabulary):
    (window,) = vocabulary.cutter().cut(passage(["in", "Oslo"]), lead_in=False)
    assert window.ids == vocabulary.tokenizer(" in Oslo")["input_ids"]


@pytest.mark.parametrize(("method", "heads"), [("robust", [2, 3, 5]), ("bond", [1, 2, 3])])
def test_only_robust_opens_each_sentence_with_a_break(encoder, method, heads):
    cutter = Vocabulary.load(TrainingConfig(method=method, encoder=encoder)).cutter()
    (window,) = cutter.cut(passage(["in", "Oslo"], ["Lima"]))
    assert window.heads == heads


def test_a_passage_keeps_to_its_size_and_its_document(vocabulary):
    sizes_and_docs = [(2, 0), (3, 0), (1, 0), (9, 0), (1, 0), (1, 1), (1, 1)]
    sentences = [replace(Sentence.from_tokens(["a"] * n), doc=doc) for n, doc in sizes_and_docs]
    passages = vocabulary.cutter().passages(sentences)
    assert [[len(s.tokens) for s in own] for own in passages] == [[2, 3], [1], [9], [1], [1, 1]]


def test_windows_overlap(vocabulary):
    windows = list(vocabulary.cutter().cut(passage(["a"] * 40)))
    assert len(windows) > 2
    assert all(window.heads[0] > 1 for window in windows[1:])
    assert all(window.heads[-1] < len(window.ids) - 2 for window in windows[:-1])


def test_later_subwords_leave_out_breaks_context_and_padding():
    batch = Padded.of([Window([7] * 8, [1, 5], [4, 6]), Window([7] * 4, [1], [3])], pad_id=0)
    assert [part.tolist() for part in batch.later_subwords()] == [[2, 3, 10], [0, 0, 2]]


def test_stand_ins_make_copies_with_every_span_in_its_place():
    spans = [
        Span(0, 2, "PER", stand_ins=("Bo", "Cy de Wren")),
        Span(3, 4, "LOC", stand_ins=("São Paulo",)),
    ]
    sentence = Sentence.from_tokens(["Ada", "Quill", "left", "Oslo", "for", "Zembla"], spans)
    _, *copies = with_swapped_names([replace(sentence, undecided=(Undecided(5, 6, ""),))])
    assert [[s.text_of(p) for p in (*s.spans, *s.undecided)] for s in copies] == [
        ["Bo", "São Paulo", "Zembla"],
        ["Cy de Wren", "Oslo", "Zembla"],
    ]
