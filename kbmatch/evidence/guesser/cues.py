"""What a type's name, description and examples tell the models."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from corpora import OUTSIDE
from gazetteers import EntityType, TypeSet, spaced
from kbmatch.evidence.guesser.models import Models, prompt
from kbmatch.evidence.source import Parsed, SourceContext
from kbmatch.maths import Floats, softmax
from kbmatch.text.frequency import zipf
from kbmatch.text.language import Language, language_of
from values import is_code

_AFTER_NOUNS = re.compile(r"[.;:(]|\b(?:that|who|which|whose|such as|like)\b")
_KNOWN_ZIPF, _COMMON_ZIPF = 3.0, 5.3
_SAME = 0.75
_TYPICAL = 15
_CLEAR_LEAD, _LEAST = 3.0, 0.005
_MEMBERS_ASKED = 40
_NOUNS_LEARNT = 2
_MEMBERS_READ = 300
_LOWER_CASE_SHARE, _UNCASED_SHARE = 0.5, 0.8
_SURELY_OF_KIND = 0.6
_NOUNS_OF_KINDS = {
    "person": ("person", "man", "woman"),
    "place": ("place", "city", "country"),
    "organisation": ("organisation", "company", "group"),
    "nationality": ("nationality", "language", "religion"),
    "other": ("thing", "product", "event", "work"),
}


@dataclass(frozen=True)
class Cue:
    """`nouns` say what a member is: "music album". A rival, of no wanted type, has the type O."""

    type: str
    nouns: tuple[str, ...]
    description: str = ""
    examples: tuple[str, ...] = ()
    known: tuple[str, ...] = ()
    """The commonest members that the lists and gazetteers find in the corpus."""
    typical: tuple[str, ...] = ()
    """Members that the model itself thinks of: "pasta" and "curry", for a dish."""
    is_guessed: bool = True
    is_lower_case: bool = False
    is_only_described: bool = False

    @property
    def heads(self) -> list[str]:
        """The head of "field of research" is "field"."""
        return [re.split(r" (?:of|in|for|with|from|at|on) ", n)[0].split()[-1] for n in self.nouns]


def type_cues(context: SourceContext, sample: Iterable[Parsed], models: Models) -> list[Cue]:
    found, casing = defaultdict[str | None, Counter[str]](Counter), Counter[bool]()
    for sentence, _, names in sample:
        casing[sentence.text.islower()] += 1
        for span in names:
            found[span.label][sentence.text_of(span)] += 1
    is_uncased = casing[True] > _UNCASED_SHARE * casing.total()
    cues, types = [], context.types.types
    known = {name: [text for text, _ in found[name].most_common(_MEMBERS_ASKED)] for name in types}
    members_of = {name: [*kind.examples, *known[name]] for name, kind in types.items()}
    is_described = all(kind.description for kind in types.values())
    learnt = {} if is_described else _nouns_for(members_of, models)
    for name, kind in types.items():
        members, nouns = members_of[name], nouns_of(name, kind)
        if not kind.description:
            nouns = (*nouns[: _is_plain(name)], *learnt[name]) or nouns
        typical = _typical_members(nouns, models)
        lower = [word for word in typical if word.islower()]
        examples = tuple(text for text in kind.examples if not is_code(text))
        if is_uncased or examples or (members and name in context.listed):
            is_lower = is_uncased or _is_often_lower(examples or members)
        elif kind.has_rules or kind.match:
            is_of_names = len(members) >= _MEMBERS_ASKED / 2 and not _is_often_lower(members)
            is_lower = kind.match == "anywhere" and not is_of_names
        else:
            is_lower = sum(map(typical.__getitem__, lower)) > _LOWER_CASE_SHARE * typical.total()
        is_guessed = bool(examples) or name in context.listed or not kind.is_of_values
        description = kind.description or nouns[0]
        members_by_source = examples, tuple(known[name]), tuple(lower[:_TYPICAL])
        is_only_described = not (kind.has_rules or kind.kinds or members)
        switches = is_guessed, is_guessed and is_lower, is_only_described
        cues.append(Cue(name, nouns, description, *members_by_source, *switches))
    return cues


def _is_often_lower(members: Sequence[str]) -> bool:
    return sum(map(str.islower, members)) >= len(members) / 4


def rival_cues(cues: list[Cue], models: Models) -> list[Cue]:
    """Give the usual kinds of named thing, but for those that a type already stands for."""
    rivals = [tuple(line.split(", ")) for line in _english().rivals]
    wanted = models.embed([noun for cue in cues for noun in (*cue.nouns, *cue.heads)])
    return [
        Cue(OUTSIDE, nouns, ", ".join(nouns))
        for nouns in rivals
        if (models.embed(nouns) @ wanted.T).max() < _SAME
    ]


def unwanted_kinds(cues: list[Cue], types: TypeSet, models: Models) -> dict[str, float]:
    """Say from 0 to 1 how badly each of the recogniser's kinds suits even the likeliest type.

    A name that spaCy takes for a person's may be a researcher, but hardly an algorithm.
    """
    pieces = [list(map(models.first_piece, nouns)) for nouns in _NOUNS_OF_KINDS.values()]
    templates, odds = [_english().prompts[name] for name in ("every", "meant")], []
    for cue in cues:
        asked = [prompt(template, kind=noun) for noun in cue.nouns for template in templates]
        rows = models.log_probabilities(models.fill(asked))
        odds.append([np.logaddexp.reduce(rows[:, ids], axis=1).mean() for ids in pieces])
    best = zip(_NOUNS_OF_KINDS, softmax(np.array(odds)).max(axis=0).tolist(), strict=True)
    return {kind: max(0, 1 - p / _SURELY_OF_KIND) for kind, p in best if not types.holding(kind)}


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
    return spaced(name).replace("-", " ").removesuffix(" name")


def _is_plain(name: str) -> bool:
    """Tell "dish" and "DRUG" from "ORG" and "programlang"."""
    is_acronym = name.isupper() and len(name) <= 3
    return not is_acronym and all(zipf(word, "en") > _KNOWN_ZIPF for word in _spaced(name).split())


def _nouns_for(members: dict[str, list[str]], models: Models) -> dict[str, tuple[str, ...]]:
    """Ask what each type's members are. A word goes to the type that draws it most, if clearly."""

    def chances(names: Sequence[str]) -> Floats:
        asked = [prompt(_english().prompts["kind"], context=name, name=name) for name in names]
        mean: Floats = np.exp(models.log_probabilities(models.fill(asked))).mean(axis=0)
        return mean

    drawn = {name: chances(texts) for name, texts in members.items() if texts}
    usual, nouns = chances(_english().background), dict.fromkeys(members, tuple[str, ...]())
    for name, offered in drawn.items():
        others = np.max([usual, *(theirs for other, theirs in drawn.items() if other != name)], 0)
        lead = offered - _CLEAR_LEAD * others
        words = (models.words[at] for at in np.argsort(-lead)[:_MEMBERS_READ] if lead[at] > _LEAST)
        nouns[name] = tuple(w.strip() for w in words if is_noun(w, _english()))[:_NOUNS_LEARNT]
    return nouns


def is_noun(piece: str, language: Language) -> bool:
    word = piece[1:]
    is_word = piece[:1] == " " and len(word) > 2 and word.isalpha() and word.islower()
    return is_word and word not in language.function_words


def _typical_members(nouns: tuple[str, ...], models: Models) -> Counter[str]:
    """Ask the model for members of a type, and give the chance of each."""
    given = {word for noun in nouns for word in noun.split()}
    templates = [_english().prompts[name] for name in ("member", "instance")]
    asked = [prompt(template, kind=noun) for noun in nouns for template in templates]
    chances = np.exp(models.log_probabilities(models.fill(asked))).mean(axis=0)
    members: dict[str, Any] = {}
    for index in np.argsort(-chances)[:_MEMBERS_READ]:
        word = models.words[index].lower()
        is_telling = word[1:].removesuffix("s") not in given and zipf(word[1:], "en") < _COMMON_ZIPF
        if is_noun(word, _english()) and is_telling:
            members[models.words[index].strip()] = float(chances[index])
    return Counter(members)


def _english() -> Language:
    return language_of("en")
