"""Tags at the edges: any common scheme in, IOB2 out."""

import re
from collections.abc import Iterable, Sequence

from corpora.runtime.errors import quoted
from corpora.sentences import OUTSIDE, Span, Undecided

MISSING = "-"
"""spaCy's tag for a word that nobody labelled."""
UNTYPED = "ENTITY"
NOT_LABELLED = "not labelled"
_TAG = re.compile(r"O|[BIESLU]-\S(.*\S)?")


def is_tag(text: str) -> bool:
    return _TAG.fullmatch(text) is not None


class TagError(ValueError):
    """A tag of no known scheme, at position `index` of its sentence."""

    def __init__(self, index: int, tag: object) -> None:
        super().__init__(
            f"{quoted(tag)} is not a tag. Tags are O, or B-, I-, E-, S-, L- or U- and a type "
            "(IOB1, IOB2, BIOES or BILOU)"
        )
        self.index = index


def in_scheme(tag: str) -> str | None:
    """Spell a tag as we do, whatever its prefix's case or separator. A bare type gives None."""
    if tag in ("O", "o", "_", "0", MISSING):
        return OUTSIDE
    if tag in ("B", "I", "E", "S", "L", "U", "b", "i"):
        return f"{tag.upper()}-{UNTYPED}"
    usual = f"{tag[:1].upper()}-{tag[2:]}"
    return usual if tag[1:2] in ("-", "_") and is_tag(usual) else None


def usual_tags(
    tags: Sequence[str], bare: bool | None = None
) -> tuple[list[str], tuple[Undecided, ...]]:
    """Give tags with prefixes, and the words that have none. `bare` tags are IO: types alone."""
    usual = [tag if tag == OUTSIDE else in_scheme(tag) for tag in tags]
    if bare or (bare is None and set(usual) <= {None, OUTSIDE}):
        usual = [
            own or f"{'I' if tags[index - 1 : index] == [tag] else 'B'}-{tag}"
            for index, (tag, own) in enumerate(zip(tags, usual, strict=True))
        ]
    missing = (Undecided(i, i + 1, NOT_LABELLED) for i, tag in enumerate(tags) if tag == MISSING)
    return [own or tag for own, tag in zip(usual, tags, strict=True)], tuple(missing)


def spans_from_tags(tags: Sequence[str], *, strict: bool = False) -> tuple[Span, ...]:
    """Read IOB1, IOB2, BIOES or BILOU tags.

    An `I-` that continues nothing opens an entity, as in conlleval and IOB1. With `strict`
    such an entity is ill-formed and is left out.
    """
    spans = []
    start, label = 0, None
    for index, tag in enumerate([*tags, OUTSIDE]):
        if tag != OUTSIDE and not is_tag(tag):
            raise TagError(index, tag)
        prefix, kind = tag[0], tag[2:]
        if label is not None and not (prefix in "IEL" and kind == label):
            spans.append(Span(start, index, label))
            label = None
        if label is None and prefix in ("BSU" if strict else "BSUIEL"):
            start, label = index, kind
        if label is not None and prefix in "SUEL":
            spans.append(Span(start, index + 1, label))
            label = None
    return tuple(spans)


def tags_from_spans(length: int, spans: Iterable[Span]) -> list[str]:
    """Write spans as IOB2 tags."""
    tags = [OUTSIDE] * length
    for span in spans:
        tags[span.start : span.end] = [f"I-{span.label}"] * (span.end - span.start)
        tags[span.start] = f"B-{span.label}"
    return tags
