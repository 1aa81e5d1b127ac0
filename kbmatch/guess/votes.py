"""How much the labeller's earlier steps count, in log odds, beside the models."""

from gazetteers import TypeSet
from kbmatch.mentions import Mention, Outcome, Step

BY_THE_USER = (Step.GOLD, Step.USER)
LISTED = 12.0
_WEIGHTS = {Step.GAZETTEER: 5.0, Step.RULE: 3.0, Step.RECOGNISER: 3.0, Step.DOCUMENT: 3.0}
_ANYWHERE = 2.5
"""Such types bring every alias that is also an ordinary word or a code."""
_UNWANTED = 2.0
_OTHER_PEOPLE = 0.5


def votes_of(mention: Mention | None, types: TypeSet) -> dict[str | None, float]:
    """A vote for None is one for no wanted type."""
    if mention is None or mention.outcome is Outcome.SUSPECT:
        return {}
    if mention.step in BY_THE_USER:
        return dict.fromkeys(
            mention.types or [None] * (mention.outcome is Outcome.REJECTED), LISTED
        )
    if mention.outcome is Outcome.REJECTED:
        # A gazetteer cannot say that a thing is not of a type that names no class.
        classless = (name for name, kind in types.types.items() if not kind.selects_items)
        return dict.fromkeys([None, *classless], _UNWANTED)
    weight = _WEIGHTS[mention.step]
    if mention.step is Step.GAZETTEER and any(
        types.types[t].match == "anywhere" for t in mention.types
    ):
        weight = _ANYWHERE
    votes: dict[str | None, float] = dict.fromkeys(mention.types, weight)
    people = [name for name, kind in types.types.items() if kind.person]
    if any(name in votes for name in people):
        # That a source knows no occupation does not make a person no musician.
        return dict.fromkeys(people, _OTHER_PEOPLE * weight) | votes
    return votes
