"""From all that is known in a sentence to mentions that do not overlap."""

from collections.abc import Iterator

from kbmatch.candidates.names import Extent, Look
from kbmatch.mentions import Mention, Outcome, Reason, Step
from kbmatch.resolve.rules.ordinary import is_ordinary_use
from kbmatch.resolve.scene import Scene, known_in
from kbmatch.resolve.senses import Verdict


def settle(scene: Scene) -> list[Mention]:
    found = list(_choose_longest(scene))
    for suspect in found:
        scene.line.looks[suspect.start : suspect.end] = [Look.PLAIN] * suspect.length
    for start, end in _stretches(scene):
        found += scene.read(start, end)
    return sorted(found, key=lambda mention: mention.start)


def _choose_longest(scene: Scene) -> Iterator[Mention]:
    """Keep the longest of overlapping names. Yield those that are only ordinary words here."""
    known = known_in(scene.meanings)
    for name in sorted(known, key=lambda name: (name.start - name.end, name.start)):
        start, end, verdict = name
        if not scene.taken.isdisjoint(range(start, end)):
            scene.displaced.update(range(start, end))
        elif _has_needless_edge(scene, start, end, verdict):
            continue
        elif not is_ordinary_use(scene, name):
            scene.taken.update(range(start, end))
            scene.known[start] = name
        elif verdict.types:
            why = Outcome.SUSPECT, Step.RULE, Reason.ORDINARY_WORD
            yield Mention(start, end, *why, verdict.types, verdict.source)


def _has_needless_edge(scene: Scene, start: int, end: int, verdict: Verdict) -> bool:
    """An alias that only adds an article, title or possessive gives way to the bare name."""
    first, last = scene.line.words[start], scene.line.words[end - 1]
    if verdict.is_alias and (first in scene.finder.language.articles or scene.is_title(start)):
        return scene.meaning(start + 1, end).verdict is not None
    if verdict.is_alias and last in ("'s", "'"):
        bare = scene.meaning(start, end - 1).verdict
        return bare is not None and bare.outcome is Outcome.LABELLED
    return last == "." and end - start > 1


def _stretches(scene: Scene) -> list[Extent]:
    """Unite runs of name-like words with the known names that overlap them."""
    stretches: list[Extent] = []
    known = ((name.start, name.end) for name in scene.known.values())
    for start, end in sorted([*scene.finder.runs(scene.line), *known]):
        if stretches and start < stretches[-1][1]:
            stretches[-1] = stretches[-1][0], max(end, stretches[-1][1])
        else:
            stretches.append((start, end))
    return stretches
