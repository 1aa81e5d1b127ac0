"""The names of a gazetteer that need no sentence to be decided, for tools that only match."""

from collections.abc import Iterable, Iterator

from corpora.runtime import batched
from gazetteers import Gazetteer
from gazetteers.store import name_key
from kbmatch.evidence.names.senses import Decider, Query, Verdict
from kbmatch.text.frequency import zipf
from kbmatch.text.language import Language, language_of

_ORDINARY_ZIPF = 4.5


def decided_names(
    gazetteer: Gazetteer, names: Iterable[str]
) -> Iterator[tuple[str, str, str | None]]:
    """Give each name that `label` would label, with its type and its item."""
    codes = (lexicon.layer.source.language for lexicon in gazetteer.lexicons)
    language = language_of(next((code for code in codes if code != "mul"), "en"))
    decider, blocks = Decider(gazetteer.lexicons, gazetteer.types, language), gazetteer.types.blocks
    for batch in batched(names, 5_000):
        queries = [Query(name, at_candidate=not name.islower()) for name in batch]
        meanings = decider.look_up(queries)
        for query in queries:
            verdict = meanings[query].verdict
            if not verdict or not verdict.label or _is_ordinary(query.name, verdict, language):
                continue
            if verdict.label not in blocks.get(name_key(query.name), ()):
                yield query.name, verdict.label, verdict.qid


def _is_ordinary(name: str, verdict: Verdict, language: Language) -> bool:
    """With no corpus to tell, a frequent word is a name only if its bearer is well known."""
    if verdict.is_term or verdict.is_common_noun or (name.isupper() and len(name) > 1):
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
