"""The spellings that Wikidata is asked for, counted."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from gazetteers.sources import spellings, term_spellings
from gazetteers.store import tidy
from kbmatch.candidates.names import Finder, Line
from kbmatch.text.spool import Tagged
from kbmatch.text.tagging import IN_NOUN_PHRASE

_MOST_TERM_TOKENS = 5


def of_candidates(chunk: Tagged, finder: Finder, with_phrases: bool) -> Counter[str]:
    lines = list(map(finder.read, chunk.sentences, chunk.analyses))
    forms = ((line.name(*at), line.uninflected(*at)) for line in lines for at in finder.spans(line))
    names = _counted((name for pair in forms for name in pair if name), spellings)
    phrases = (
        phrase for line in (lines if with_phrases else ()) for phrase in _phrases(line, finder)
    )
    return names + _counted(phrases, term_spellings)


def of_entities(chunk: Tagged, with_phrases: bool) -> Counter[str]:
    names = [tidy(s.text_of(span)) for s in chunk.sentences for span in s.spans]
    return _counted(names, spellings) | _counted(names * with_phrases, term_spellings)


def _counted(names: Iterable[str], spell: Callable[[str], set[str]]) -> Counter[str]:
    counts = Counter[str]()
    for name, count in Counter(names).items():
        for spelling in spell(name):
            counts[spelling] += count
    return counts


def _phrases(line: Line, finder: Finder) -> Iterator[str]:
    """Give every content word, since taggers misread rare ones, and runs of nouns and modifiers."""
    words, small = line.words, finder.language.function_words
    for start, first in enumerate(words):
        if first in small or not first[:1].isalnum():
            continue
        for index in range(start, min(len(words), start + _MOST_TERM_TOKENS)):
            if words[index] in ("-", "'s", "'", "s") or words[index] in finder.language.joiners:
                continue
            if words[index] in small or not words[index][:1].isalnum():
                break
            if (
                index > start
                and line.pos[index] not in IN_NOUN_PHRASE
                and words[index - 1] != "-"
                and not words[index].isdigit()
            ):
                break
            if index > start or not first[0].isdigit():
                yield line.name(start, index + 1)
