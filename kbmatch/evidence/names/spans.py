"""From all that is known in a sentence to readings that do not overlap."""

from collections.abc import Iterator

from corpora import OUTSIDE
from kbmatch.candidates.names import Extent, Look
from kbmatch.evidence.names.context import RuleContext, known_in
from kbmatch.evidence.names.reasons import Reason
from kbmatch.evidence.names.rules.ordinary import is_ordinary_use
from kbmatch.evidence.names.senses import Verdict
from kbmatch.evidence.source import Evidence, Trust


def read_names(context: RuleContext) -> list[Evidence]:
    found = list(_choose_longest(context))
    for suspect in found:
        context.line.looks[suspect.start : suspect.end] = [Look.PLAIN] * (
            suspect.end - suspect.start
        )
    for start, end in _stretches(context):
        found += context.read(start, end)
    return sorted(found, key=lambda name: name.start)


def _choose_longest(context: RuleContext) -> Iterator[Evidence]:
    """Keep the longest of overlapping names. Yield those that are only ordinary words here."""
    known = known_in(context.meanings)
    for name in sorted(known, key=lambda name: (name.start - name.end, name.start)):
        start, end, verdict = name
        if not context.taken.isdisjoint(range(start, end)):
            context.displaced.update(range(start, end))
        elif _has_needless_edge(context, start, end, verdict):
            continue
        elif not is_ordinary_use(context, name):
            context.taken.update(range(start, end))
            context.known[start] = name
        elif verdict.label:
            scores = {verdict.label: 0, OUTSIDE: 1}
            yield Evidence(start, end, verdict.source, scores, Reason.ORDINARY_WORD, Trust.USER)


def _has_needless_edge(context: RuleContext, start: int, end: int, verdict: Verdict) -> bool:
    """An alias that only adds an article, title or possessive gives way to the bare name."""
    first, last = context.line.words[start], context.line.words[end - 1]
    if verdict.is_alias and (first in context.finder.language.articles or context.is_title(start)):
        return context.meaning(start + 1, end).verdict is not None
    if verdict.is_alias and last in ("'s", "'"):
        bare = context.meaning(start, end - 1).verdict
        return bare is not None and bare.label is not None
    return last == "." and end - start > 1


def _stretches(context: RuleContext) -> list[Extent]:
    """Unite runs of name-like words with the known names that overlap them."""
    stretches: list[Extent] = []
    known = ((name.start, name.end) for name in context.known.values())
    for start, end in sorted([*context.finder.runs(context.line), *known]):
        if stretches and start < stretches[-1][1]:
            stretches[-1] = stretches[-1][0], max(end, stretches[-1][1])
        else:
            stretches.append((start, end))
    return stretches
