"""Titles and offices, which stay outside the names beside them."""

from kbmatch.mentions import Mention, Outcome, Reason, Step
from kbmatch.resolve.rules.people import after_title
from kbmatch.resolve.scene import Scene


def known_word_after_title(scene: Scene, start: int, end: int) -> list[Mention] | None:
    """In "Mr. Lisbon", the title overrules the gazetteer."""
    if end - start > 1 or not (name := scene.known_at(start, end)):
        return None
    titled = after_title(scene, start, end)
    return titled if titled and name.mention.label not in titled[0].types else None


def around_title(scene: Scene, start: int, end: int) -> list[Mention] | None:
    """In "Norwegian Foreign Minister Ada Quill", the office stays outside both names."""
    if (title := _last_title(scene, start, end)) is None:
        return None
    office = title
    while office > start and _is_free(scene, office - 1):
        modifies = scene.line.words[office - 1] in scene.finder.language.title_modifiers
        if not (modifies or scene.is_title(office - 1) or scene.is_common(office - 1)):
            break
        office -= 1
    return [*scene.read(start, office), _title(office, title + 1), *scene.read(title + 1, end)]


def _title(start: int, end: int) -> Mention:
    return Mention(start, end, Outcome.REJECTED, Step.RULE, Reason.IS_TITLE, is_final=True)


def _last_title(scene: Scene, start: int, end: int) -> int | None:
    if scene.line.words[end - 1] in scene.clues.heads:
        return None
    titles = [i for i in range(start, end) if scene.is_title(i) and _is_free(scene, i)]
    if titles[-1:] == [end - 1] and scene.meaning(end - 2, end - 1).is_given_name:
        titles.pop()  # A surname, as in "Ada King".
    if titles == [start] and end - start > 1 and _may_open_name(scene, start):
        return None
    return titles[-1] if titles else None


def _may_open_name(scene: Scene, title: int) -> bool:
    """The word "General" is a title before a given name or a known person. Otherwise it is open."""
    word, follower = scene.line.words[title], scene.known.get(title + 1)
    if word in scene.clues.titles or word not in scene.finder.language.titles_in_names:
        return False
    is_person = follower and follower.mention.label in scene.clues.people
    return not (is_person or scene.meaning(title + 1, title + 2).is_given_name)


def _is_free(scene: Scene, index: int) -> bool:
    """Say whether a word is outside every longer known name, and no listed term itself."""
    if name := scene.known.get(index):
        return name.end == index + 1 and not name.verdict.is_term
    return index not in scene.taken
