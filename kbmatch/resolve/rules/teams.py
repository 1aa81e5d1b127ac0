"""A type set's `teams`."""

from itertools import islice

from kbmatch.mentions import Mention, Reason, Step
from kbmatch.resolve.scene import Scene


def town_before_score(scene: Scene, start: int, end: int) -> list[Mention] | None:
    """In a line of results, "Oslo 2 Bergen 1", a town stands for its team."""
    teams, name = scene.clues.teams, scene.known_at(start, end)
    if not teams or not name or name.verdict.is_country or name.verdict.is_demonym:
        return None
    if name.mention.label in (None, *teams, *scene.clues.people):
        return None
    words = scene.line.words
    score, after = [*words[end : end + 2], "", ""][:2]
    counts_something = after.isalpha() and scene.line.sentence.tokens[end + 1].islower()
    scores = filter(_is_score, words)
    if _is_score(score) and not counts_something and any(islice(scores, 1, 2)):
        return [Mention.of_types(start, end, teams, Step.RULE, Reason.TEAM)]
    return None


def _is_score(word: str) -> bool:
    return word.isdigit() and len(word) <= 3
