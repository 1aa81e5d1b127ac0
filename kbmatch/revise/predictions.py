"""A tagger's entities in place of the labeller's evidence. The user's own word still stands."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from gazetteers import TypeSet
from gazetteers.store import name_key
from kbmatch.mentions import Mention, Outcome, Reason, Settled, Step


def under_the_users_word(settled: Iterable[Settled], types: TypeSet) -> Iterator[Settled]:
    """Each sentence comes with the tagger's spans on it."""
    blocked = {(name_key(n), label) for label, kind in types.types.items() for n in kind.block}
    for own in settled:
        firm = [m for m in own.mentions if m.step is Step.USER or m.reason is Reason.PATTERN]
        kept = [mention for mention in firm if mention.label]
        for span in own.sentence.spans:
            label, why = types.own_name(span.label), (Step.TAGGER, Reason.PREDICTED)
            new = replace(
                Mention.of_types(span.start, span.end, (label,), *why), score=span.score or 0
            )
            around = [old for old in firm if old.overlaps(new)]
            is_barred = (name_key(own.sentence.text_of(span)), label) in blocked or any(
                old.label or (old.outcome is Outcome.REJECTED and not old.yields_to(new))
                for old in around
            )
            kept += [new] * (not is_barred)
        yield own._replace(mentions=sorted(kept, key=lambda mention: mention.start))
