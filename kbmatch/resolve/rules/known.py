"""A stretch that the sources know whole, or not at all."""

from kbmatch.mentions import Mention, Outcome, Reason, Step
from kbmatch.resolve.rules.heads import head_word
from kbmatch.resolve.rules.people import after_title, personal_name
from kbmatch.resolve.scene import Scene
from kbmatch.text.tagging import ADJECTIVE


def listed_name(scene: Scene, start: int, end: int) -> list[Mention] | None:
    """What the user listed or blocked, or wrote a pattern for, stands."""
    if name := scene.known_at(start, end):
        is_listed = name.verdict.is_term and name.verdict.outcome is Outcome.LABELLED
        if is_listed or name.verdict.reason is Reason.BLOCKED:
            return [name.mention]
    return None


def ambiguous_name(scene: Scene, start: int, end: int) -> list[Mention] | None:
    """The words of a name may choose among the types that its namesakes have."""
    name = scene.known_at(start, end)
    if name is None or name.verdict.outcome is not Outcome.UNDECIDED:
        return None
    readings = (rule(scene, start, end) for rule in (head_word, after_title, personal_name))
    ruled, possible = next(filter(None, readings), None), set(name.verdict.types)
    return ruled if ruled and (not possible or possible.issuperset(ruled[0].types)) else None


def known_name(scene: Scene, start: int, end: int) -> list[Mention] | None:
    name = scene.known_at(start, end)
    return [name.mention] if name else None


def unknown_name(scene: Scene, start: int, end: int) -> list[Mention]:
    """Leave a name undecided. A lone letter or an ordinary adjective is no name."""
    word = scene.line.words[start]
    if end - start == 1 and (
        len(word) == 1
        or (scene.line.pos[start] == ADJECTIVE and scene.finder.is_usually_lower(word))
    ):
        return []
    reason = Reason.UNKNOWN if scene.taken.isdisjoint(range(start, end)) else Reason.FRAGMENT
    return [Mention(start, end, Outcome.UNDECIDED, Step.GAZETTEER, reason)]
