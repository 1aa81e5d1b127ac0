"""What a type's name, description and examples tell the models."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gazetteers import EntityType
from kbmatch.guess.models import Floats, Models, prompt
from kbmatch.revise.advice import Brief
from kbmatch.text.frequency import zipf
from kbmatch.text.language import Language, language_of

_AFTER_NOUNS = re.compile(r"[.;:(]|\b(?:that|who|which|whose|such as|like)\b")
_KNOWN_ZIPF, _COMMON_ZIPF = 3.0, 5.3
_SAME = 0.75
_TYPICAL = 15
_CLEAR_LEAD, _LEAST = 3.0, 0.005
_MEMBERS_ASKED = 40
_NOUNS_LEARNT = 2
_MEMBERS_READ = 300
_LOWER_CASE_SHARE = 0.7


@dataclass(frozen=True)
class Cue:
    """`nouns` say what a member is: "music album". A `type` of None is a rival: none of these."""

    type: str | None
    nouns: tuple[str, ...]
    examples: tuple[str, ...] = ()
    is_lower_case: bool = False
    typical: tuple[str, ...] = ()
    """Members that the model itself thinks of: "pasta" and "curry", for a dish."""

    @property
    def heads(self) -> list[str]:
        """The head of "field of research" is "field"."""
        return [re.split(r" (?:of|in|for|with|from|at|on) ", n)[0].split()[-1] for n in self.nouns]


def type_cues(
    brief: Brief, known: Mapping[str, Counter[str]], models: Models, is_uncased: bool
) -> list[Cue]:
    """`known` counts the names that the sources gave each type in the corpus."""
    cues, kinds = [], brief.types.types
    members_of = {
        name: [*kind.examples, *(text for text, _ in known[name].most_common(_MEMBERS_ASKED))]
        for name, kind in kinds.items()
    }
    is_described = all(kind.description for kind in kinds.values())
    learnt = {} if is_described else _nouns_for(members_of, models)
    for name, kind in kinds.items():
        members, nouns = members_of[name], nouns_of(name, kind)
        if not kind.description:
            nouns = (*nouns[: _is_plain(name)], *learnt[name]) or nouns
        typical = _typical_members(nouns, models)
        lower = [word for word in typical if word.islower()]
        if is_uncased or kind.examples or (members and (name in brief.listed or brief.gold)):
            is_lower = is_uncased or sum(map(str.islower, members)) >= len(members) / 4
        elif kind.has_rules or kind.match:
            is_lower = kind.match == "anywhere" and not kind.patterns
        else:
            is_lower = sum(map(typical.__getitem__, lower)) > _LOWER_CASE_SHARE * typical.total()
        cues.append(Cue(name, nouns, kind.examples, is_lower, tuple(lower[:_TYPICAL])))
    return cues


def rival_cues(cues: list[Cue], models: Models) -> list[Cue]:
    """Give the usual kinds of named thing, but for those that a type already stands for."""
    rivals = [tuple(line.split(", ")) for line in _english().rivals]
    wanted = models.embed([noun for cue in cues for noun in (*cue.nouns, *cue.heads)])
    return [Cue(None, own) for own in rivals if (models.embed(own) @ wanted.T).max() < _SAME]


def nouns_of(name: str, kind: EntityType) -> tuple[str, ...]:
    """From "A singer or composer who tours", give "singer" and "composer"."""
    nouns, fillers = [], (*_english().articles, "other", "any")
    for part in re.split(r",| or | and |/", _AFTER_NOUNS.split(kind.description.lower())[0]):
        words = [word for word in part.split() if word not in fillers]
        if words[:1] in (["kind"], ["name"], ["type"]) and words[1:2] == ["of"]:
            words = words[2:]
        if words and words[0] not in _english().function_words:
            nouns.append(" ".join(words))
    if not nouns or _is_plain(name):
        nouns.append(_spaced(name))
    return tuple(dict.fromkeys(nouns))


def _spaced(name: str) -> str:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", name).lower()
    return words.strip().removesuffix(" name")


def _is_plain(name: str) -> bool:
    """Tell "dish" and "DRUG" from "ORG" and "programlang"."""
    is_code = name.isupper() and len(name) <= 3
    return not is_code and all(zipf(word, "en") > _KNOWN_ZIPF for word in _spaced(name).split())


def _nouns_for(members: dict[str, list[str]], models: Models) -> dict[str, tuple[str, ...]]:
    """Ask what each type's members are. A word goes to the type that draws it most, if clearly."""

    def chances(names: Sequence[str]) -> Floats:
        asked = [prompt(_english().prompts["kind"], context=name, name=name) for name in names]
        mean: Floats = np.exp(models.log_probabilities(models.fill(asked))).mean(axis=0)
        return mean

    drawn = {name: chances(own) for name, own in members.items() if own}
    usual, nouns = chances(_english().background), dict.fromkeys(members, tuple[str, ...]())
    for name, own in drawn.items():
        others = np.max([usual, *(theirs for other, theirs in drawn.items() if other != name)], 0)
        lead = own - _CLEAR_LEAD * others
        words = (models.words[at] for at in np.argsort(-lead)[:_MEMBERS_READ] if lead[at] > _LEAST)
        nouns[name] = tuple(w.strip() for w in words if is_noun(w, _english()))[:_NOUNS_LEARNT]
    return nouns


def is_noun(piece: str, language: Language) -> bool:
    word = piece[1:]
    is_word = piece[:1] == " " and len(word) > 2 and word.isalpha() and word.islower()
    return is_word and word not in language.function_words


def _typical_members(nouns: tuple[str, ...], models: Models) -> Counter[str]:
    """Ask the model for members of a type, and give the chance of each."""
    own = {word for noun in nouns for word in noun.split()}
    templates = [_english().prompts[name] for name in ("member", "instance")]
    asked = [prompt(template, kind=noun) for noun in nouns for template in templates]
    chances = np.exp(models.log_probabilities(models.fill(asked))).mean(axis=0)
    members: dict[str, Any] = {}
    for index in np.argsort(-chances)[:_MEMBERS_READ]:
        word = models.words[index].lower()
        is_telling = word[1:].removesuffix("s") not in own and zipf(word[1:], "en") < _COMMON_ZIPF
        if is_noun(word, _english()) and is_telling:
            members[models.words[index].strip()] = float(chances[index])
    return Counter(members)


def _english() -> Language:
    return language_of("en")
