"""How much the labeller's earlier steps count, in log odds, beside the models."""

from gazetteers import TypeSet
from kbmatch.mentions import Mention, Outcome, Step

LISTED = 12.0
_WEIGHTS = {Step.USER: LISTED, Step.GAZETTEER: 5.0, Step.RULE: 3.0, Step.DOCUMENT: 3.0}
_ANYWHERE = 2.5
"""Such types bring every alias that is also an ordinary word or a code."""
_UNWANTED = 2.0
_OTHER_PEOPLE = 0.5


def votes_of(mention: Mention | None, types: TypeSet) -> dict[str | None, float]:
    """A vote for None is one for no wanted type."""
    if mention is None or mention.outcome is Outcome.SUSPECT:
        return {}
    if mention.outcome is Outcome.REJECTED:
        # A gazetteer cannot say that a thing is not of a type that names no class.
        classless = (name for name, kind in types.types.items() if not kind.selects_items)
        return dict.fromkeys([None, *(() if mention.step is Step.USER else classless)], _UNWANTED)
    weight = _WEIGHTS[mention.step]
    if mention.step is Step.GAZETTEER and any(
        types.types[t].match == "anywhere" for t in mention.types
    ):
        weight = _ANYWHERE
    votes: dict[str | None, float] = dict.fromkeys(mention.types, weight)
    people = [name for name, kind in types.types.items() if kind.person]
    if mention.step is not Step.USER and any(name in votes for name in people):
        # That a source knows no occupation does not make a person no musician.
        return dict.fromkeys(people, _OTHER_PEOPLE * weight) | votes
    return votes
