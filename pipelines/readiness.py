"""A look at a run's labels, before minutes go into training on them."""

from collections.abc import Collection
from pathlib import Path

from corpora import BondnerError, read_labels
from corpora.io import inert
from corpora.runtime import log
from gazetteers import TypeSet
from pipelines.report.statistics import LabelStatistics

_SHOWN = 5


def check_labels(labels: Path, in_gold: Collection[str], *, may_lack_types: bool) -> None:
    """Show each type's count and commonest spans, and raise if one has nothing to learn from."""
    statistics, types = LabelStatistics(), TypeSet()
    for sentence in read_labels(labels):
        statistics.add(sentence)
        types = TypeSet.from_json(sentence.type_set) if sentence.type_set else types
    ranked = [name for name, _ in statistics.names.most_common()]
    for label in dict.fromkeys([*types.types, *statistics.types]):
        commonest = ", ".join([text for text, its_type in ranked if its_type == label][:_SHOWN])
        log.info("%s: %s spans%s", label, f"{statistics.types[label]:,}", inert(f"  {commonest}"))
    # Patterns and kinds travel with the model, so they need not occur in the corpus.
    empty = [
        name
        for name, kind in types.types.items()
        if not (statistics.types[name] or name in in_gold or kind.patterns or kind.has_checks)
    ]
    if empty and not may_lack_types:
        raise BondnerError(
            f"nothing was labelled as {', '.join(empty)}, so a tagger could not learn it. Give it "
            "examples from your text, a term list, a pattern or a kind, or add text that has it; "
            "`bondner explain` shows why a span was passed over. "
            "To train without it, pass --allow-empty-types"
        )
