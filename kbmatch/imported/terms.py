"""Undecided spans where entities are common nouns, as diseases and chemicals are."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from corpora import Sentence, Span, Undecided
from kbmatch.candidates.names import Line
from kbmatch.text.language import Language
from kbmatch.text.tagging import NOT_NOMINAL

UNLABELLED_NOUN = "may be an unlisted term"
SHARED_HEAD = "ends as listed terms do"

_TERMS_A_HEAD = 3
_POSSESSIVES = (["'s"], ["'", "s"])


class UnlistedTerms:
    """Learns from a sample which last words make terms: "lung cancer" vouches for "skin cancer"."""

    def __init__(self, sample: Iterable[Sentence], language: Language) -> None:
        self._language = language
        terms = defaultdict(set)
        for sentence in sample:
            for span in sentence.spans:
                *modifiers, head = map(str.lower, sentence.tokens[span.start : span.end])
                if modifiers:
                    terms[head].add((span.label, *modifiers))
        self._head_types = {
            head: tuple(sorted({label for label, *_ in found}))
            for head, found in terms.items()
            if len(found) >= _TERMS_A_HEAD
        }

    def mark(self, line: Line) -> Sentence:
        """Any unlabelled noun or adjective may be a term; with a known head after it, it is one."""
        sentence = line.sentence
        marked: list[Span | Undecided] = [*sentence.spans, *sentence.undecided]
        covered = {index for span in marked for index in range(span.start, span.end)}
        doubts: list[Undecided] = []
        for index, word in enumerate(line.words):
            if index in covered or not self._is_content(line, index):
                continue
            if word in self._head_types and doubts and _modifies(line, doubts[-1], index):
                doubts[-1] = Undecided(
                    doubts[-1].start, index + 1, SHARED_HEAD, self._head_types[word]
                )
            else:
                doubts.append(Undecided(index, index + 1, UNLABELLED_NOUN))
        # Types may cover every name, but never every noun.
        exhaustive = None if sentence.exhaustive is None else False
        return replace(sentence, undecided=(*sentence.undecided, *doubts), exhaustive=exhaustive)

    def _is_content(self, line: Line, index: int) -> bool:
        word = line.words[index]
        is_possessive = line.words[index - 1 : index + 1] in _POSSESSIVES
        is_word = word[:1].isalpha() and not is_possessive
        is_nominal = line.pos[index] not in NOT_NOMINAL
        return is_word and is_nominal and word not in self._language.function_words


def _modifies(line: Line, doubt: Undecided, head: int) -> bool:
    return doubt.end == head or line.words[doubt.end : head] in _POSSESSIVES
