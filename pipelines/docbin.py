"""spaCy's DocBin, with a Doc for each sentence. It is the one format that is held in memory."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
from msgspec import Struct

from corpora import NOT_LABELLED, BondnerError, Sentence, Span, Undecided
from corpora.formats import Notes, longest
from corpora.io import StrPath, binary_output, read_blocks
from corpora.runtime import input_error


class _Extras(Struct):
    """What a Doc has no place for."""

    doc: int | str
    offset: int = 0
    spans: tuple[Span, ...] = ()
    undecided: tuple[Undecided, ...] = ()
    language: str | None = None
    exhaustive: bool | None = None
    type_set: dict[str, Any] | None = None


def write_docbin(sentences: Iterable[Sentence], path: StrPath | None) -> None:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    to_terminal = path is None or str(path) == "-"
    if to_terminal and sys.stdout.isatty():
        raise BondnerError("spaCy's format is binary; name a file with -o")
    vocabulary = Vocab()
    docs = DocBin(attrs=["ENT_IOB", "ENT_TYPE", "ENT_KB_ID", "SENT_START"], store_user_data=True)
    for sentence in sentences:
        docs.add(_doc(sentence, vocabulary))
    if path is None or to_terminal:
        sys.stdout.buffer.write(docs.to_bytes())
    else:
        with binary_output(path) as out:
            out.write(docs.to_bytes())


def read_docbin(paths: Iterable[StrPath]) -> Iterator[Sentence]:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    notes = Notes()
    for path in paths:
        notes.file = str(path)
        content = b"".join(read_blocks(path))
        try:
            docs = DocBin(store_user_data=True).from_bytes(content).get_docs(Vocab())
            yield from (_sentence(doc, number, notes) for number, doc in enumerate(docs))
        except (ValueError, KeyError, TypeError, IndexError, msgspec.MsgspecError) as error:
            raise input_error(path, None, f"not a whole spaCy DocBin ({error})") from None
    notes.report()


def _doc(sentence: Sentence, vocabulary: Any) -> Any:
    from spacy.tokens import Doc
    from spacy.tokens import Span as DocSpan

    ends = (start + len(t) for start, t in zip(sentence.starts, sentence.tokens, strict=True))
    spaces = [sentence.text[end : end + 1].isspace() for end in ends]
    # spaCy refuses an empty token.
    doc = Doc(vocabulary, [token or " " for token in sentence.tokens], spaces)
    entities = [DocSpan(doc, s.start, s.end, s.label, kb_id=s.qid or "") for s in sentence.spans]
    covered = {index for span in sentence.spans for index in range(span.start, span.end)}
    doubted = {index for span in sentence.undecided for index in range(span.start, span.end)}
    # spaCy's training skips "missing" tokens, which is what undecided means.
    doc.set_ents(entities, missing=[doc[i : i + 1] for i in sorted(doubted - covered)])
    extras = {name: getattr(sentence, name) for name in _Extras.__struct_fields__}
    doc.user_data["bondner"] = msgspec.to_builtins(extras)
    return doc


def _sentence(doc: Any, number: int, notes: Notes) -> Sentence:
    extras = msgspec.convert({"doc": number, **doc.user_data.get("bondner", {})}, _Extras)
    found = doc.ents
    if not found and doc.spans:
        key = "sc" if "sc" in doc.spans else next(iter(doc.spans))
        notes.assume(f"reading the span group {key!r}")
        found = doc.spans[key]
    # The Doc may have been edited since we wrote it.
    stored = {(span.start, span.end, span.label): span for span in extras.spans}
    spans = longest(
        (
            stored.get(at := (s.start, s.end, s.label_)) or Span(*at, s.kb_id_ or None)
            for s in found
        ),
        notes,
    )
    missing = {token.i for token in doc if not token.ent_iob and not doc.spans}
    doubts = [doubt for doubt in extras.undecided if doubt.start in missing]
    missing -= {index for doubt in doubts for index in range(doubt.start, doubt.end)}
    doubts += [Undecided(index, index + 1, NOT_LABELLED) for index in sorted(missing)]
    return Sentence(
        text=doc.text,
        tokens=tuple(token.text for token in doc),
        starts=tuple(token.idx for token in doc),
        spans=tuple(spans),
        undecided=tuple(doubts),
        doc=extras.doc,
        offset=extras.offset,
        language=extras.language,
        exhaustive=extras.exhaustive,
        type_set=extras.type_set,
    )
