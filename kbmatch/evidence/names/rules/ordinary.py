"""Names that are also ordinary words."""

from kbmatch.candidates.names import Line
from kbmatch.evidence.names.context import Known, RuleContext
from kbmatch.evidence.names.reasons import Reason, unknown
from kbmatch.evidence.source import Evidence
from kbmatch.text.frequency import zipf
from kbmatch.text.language import Language
from kbmatch.text.tagging import NOT_NOMINAL, PROPER, UNTAGGED
from kbmatch.text.usage import opens

# On the Zipf scale: "impact" is frequent and "aspirin" is not; no place's name is everyday.
_FREQUENT, _EVERYDAY = 4.5, 5.6


def is_ordinary_use(context: RuleContext, name: Known) -> bool:
    """Tell "go to the folder" from the listed `Go`, and "what we do do" from `Do Do`."""
    start, end, verdict = name
    line, finder = context.line, context.finder
    if finder.language.function_words.issuperset(line.words[start:end]):
        if end - start == 1:
            return not line.is_name(start)
        written = line.name(start + opens(line.sentence.tokens, start), end)
        return verdict.is_term and not verdict.is_common_noun and written.islower()
    if not may_be_ordinary(line, name, finder.language):
        return False
    word, pos = line.words[start], line.pos[start]
    if verdict.is_acronym or line.sentence.tokens[start].islower():
        wants_capital = verdict.is_acronym or not finder.is_usually_lower(word)
        is_of_names = pos != UNTAGGED and verdict.types[0] in context.clues.proper_types
        return pos != PROPER and (wants_capital or is_of_names or pos in NOT_NOMINAL)
    following = next(iter(line.words[end:]), "")
    if following in finder.language.auxiliaries:
        return False
    if pos != UNTAGGED:
        # A tagger takes any opening "Go" for a verb, but an order has no verb in -s next.
        is_subject = following.endswith("s") and following not in finder.language.function_words
        return pos in NOT_NOMINAL and not is_subject
    is_everyday = finder.is_usually_lower(word) or zipf(word, finder.language.code) >= _EVERYDAY
    return is_everyday and following in finder.language.function_words


def may_be_ordinary(line: Line, name: Known, language: Language) -> bool:
    """Find a frequent word that was listed with a capital, where its case does not vouch for it."""
    start, end, verdict = name
    if end - start > 1 or verdict.reason is not Reason.LISTED or verdict.is_common_noun:
        return False
    tokens = line.sentence.tokens
    is_lower = tokens[start].islower() and not line.sentence.text.islower()
    is_opener = tokens[start].istitle() and opens(tokens, start)
    return (is_lower or is_opener) and zipf(line.words[start], language.code) >= _FREQUENT


def usually_lower_case(context: RuleContext, start: int, end: int) -> list[Evidence] | None:
    """Doubt a gazetteer's name that is a letter, or an ordinary word and of no famous thing."""
    if end - start > 1 or not (name := context.known_at(start, end)):
        return None
    verdict, word = name.verdict, context.line.words[start]
    if verdict.label is None or verdict.is_common_noun or verdict.is_demonym:
        return None
    is_acronym = context.line.sentence.tokens[start].isupper() and len(word) in (2, 3)
    is_weak = verdict.is_obscure and not verdict.is_country and context.finder.is_ever_lower(word)
    if len(word) == 1 or (not is_acronym and (is_weak or context.finder.is_usually_lower(word))):
        return [unknown(start, end, Reason.ALSO_ORDINARY)]
    return None


def no_sign_of_a_name(context: RuleContext, start: int, end: int) -> list[Evidence] | None:
    """Where capitals say nothing, a frequent word is a name only of something very well known."""
    name, text = context.known_at(start, end), context.line.name(start, end)
    is_caseless = text.lower() == text.upper() and text[:1].isalpha()
    has_no_sign = is_caseless or context.finder.language.capitalises_nouns
    if not name or name.verdict.is_term or not has_no_sign:
        return None
    verdict = name.verdict
    is_country = verdict.is_country and not verdict.is_alias
    if is_country or all(map(context.line.is_name, range(start, end))):
        return None
    is_famous = verdict.is_famous and not verdict.is_alias
    is_ordinary = len(text) == 1 or (context.finder.is_frequent(text.lower()) and not is_famous)
    return [] if is_ordinary or verdict.label is None else None
