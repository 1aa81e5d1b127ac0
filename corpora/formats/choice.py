"""Which format a file is in. Each format says how well the file's start fits it."""

from corpora.formats import (
    bioc,
    brat,
    conll,
    conllu,
    hipe,
    json_array,
    jsonl,
    markup,
    parquet,
    pdf,
    pubtator,
    table,
    text,
    webanno,
    word,
    workbook,
)
from corpora.formats.source import Fit, Format, Source

# Where an extension is all that there is to go by, the first format that has it wins.
FORMATS: tuple[Format, ...] = (
    parquet.FORMAT,
    workbook.FORMAT,
    word.FORMAT,
    pdf.FORMAT,
    text.FORMAT,
    table.CSV,
    table.TSV,
    conll.FORMAT,
    conllu.FORMAT,
    hipe.FORMAT,
    webanno.FORMAT,
    bioc.FORMAT,
    brat.FORMAT,
    pubtator.FORMAT,
    jsonl.FORMAT,
    json_array.FORMAT,
    markup.HTML,
    markup.MARKDOWN,
)
_DECLARED = (hipe.FORMAT, webanno.FORMAT, bioc.FORMAT)
_OTHER_XML = (
    "this is XML, but neither BioC nor XHTML. Export its text, or pass --input-format html "
    "to take all the text between its tags"
)
_NO_LABELS = (
    "this is not a label file, as `bondner label` and annotation tools write. "
    "For a file of columns, pass --input-format conll, with --tag-column or --tags"
)


def format_of(source: Source) -> Format | None:
    """Give None for an empty file."""
    named = next((own for own in FORMATS if own.name == source.options.format), None)
    if source.options.format and not named:
        raise source.error(None, f"there is no input format {source.options.format!r}")
    binary = (own for own in FORMATS if own.is_binary and own.fit(source))
    if not (found := named if named and named.is_binary else next(binary, None)):
        if len(source.head) < 100 and not any(map(str.strip, source.head)) and not brat.fit(source):
            return None
        found = named or _best_fit(source)
    if source.wants_labels and not found.has_labels:
        raise source.error(None, _NO_LABELS)
    return found


def _best_fit(source: Source) -> Format:
    usable = [f for f in FORMATS if not f.is_binary and (f.has_labels or not source.wants_labels)]
    by_name = [own for own in usable if source.suffix in own.suffixes]
    scores: dict[Format, int] = {}
    for own in usable:
        fit = own.fit(source)
        # With the name alone, its reader can say best what is wrong with the file.
        is_named = own in by_name and (fit or own is by_name[0])
        scores[own] = fit + Fit.BY_NAME * bool(is_named)
    # These say what they are in their first line.
    if declared := next((f for f in _DECLARED if scores[f] >= Fit.YES), None):
        return declared
    top = max(scores.values())
    if (
        top < Fit.YES
        and source.suffix not in markup.HTML.suffixes
        and (source.suffix == ".xml" or source.opens_with(r"<\?xml\s"))
    ):
        raise source.error(None, _OTHER_XML)
    if not top:
        raise source.error(None, _NO_LABELS)
    best, *rivals = (own for own in usable if scores[own] == top)
    if rivals:
        cause = f"it could be read as {best.name} or as {rivals[0].name}"
        raise source.error(None, f"{cause}. Say which with --input-format")
    if best not in by_name and best is not text.FORMAT:
        source.notes.assume(f"reading it as {best.name} (--input-format overrules)")
    return best
