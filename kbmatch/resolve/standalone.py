"""The names of a gazetteer that need no sentence to be decided, for tools that only match."""

from collections.abc import Iterable, Iterator

from corpora.runtime import batched
from gazetteers import Gazetteer
from kbmatch.mentions import Outcome, Step
from kbmatch.resolve.senses import Decider, Query, Verdict
from kbmatch.text.frequency import zipf
from kbmatch.text.language import Language, language_of

_ORDINARY_ZIPF = 4.5


def decided_names(
    gazetteer: Gazetteer, names: Iterable[str]
) -> Iterator[tuple[str, str, str | None]]:
    """Give each name that `label` would label, with its type and its item."""
    decider = Decider(gazetteer.lexicons, gazetteer.types)
    codes = (own.layer.source.language for own in gazetteer.lexicons)
    language = language_of(next((code for code in codes if code != "mul"), "en"))
    for batch in batched(names, 5_000):
        queries = [Query(name, at_candidate=not name.islower()) for name in batch]
        meanings = decider.look_up(queries)
        for query in queries:
            verdict = meanings[query].verdict
            is_labelled = verdict and verdict.outcome is Outcome.LABELLED
            if verdict and is_labelled and not _is_ordinary(query.name, verdict, language):
                yield query.name, verdict.types[0], verdict.qid


def _is_ordinary(name: str, verdict: Verdict, language: Language) -> bool:
    """With no corpus to tell, a frequent word is a name only if its bearer is well known."""
    if verdict.step is Step.USER or verdict.is_common_noun or (name.isupper() and len(name) > 1):
        return False
    word = name.lower()
    is_weak = verdict.is_obscure and not verdict.is_country and not verdict.is_demonym
    is_small = (
        len(word) == 1 or word in language.function_words | language.calendar | language.titles
    )
    return (
        is_small
        or not any(map(str.isalpha, word))
        or (is_weak and zipf(word, language.code) > _ORDINARY_ZIPF)
    )
