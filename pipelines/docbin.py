"""spaCy's DocBin, with a Doc for each sentence. It is the one format that is held in memory."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any

from corpora import BondnerError, Sentence, Span
from corpora.io import StrPath, binary_output, read_blocks
from corpora.runtime import input_error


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

    for path in paths:
        content = b"".join(read_blocks(path))
        try:
            docs = DocBin(store_user_data=True).from_bytes(content).get_docs(Vocab())
            yield from (_sentence(doc, number) for number, doc in enumerate(docs))
        except (ValueError, KeyError, TypeError, IndexError) as error:
            raise input_error(path, None, f"not a whole spaCy DocBin ({error})") from None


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
    doc.user_data["bondner"] = {"doc": sentence.doc, "offset": sentence.offset}
    return doc


def _sentence(doc: Any, number: int) -> Sentence:
    place = doc.user_data.get("bondner", {})
    return Sentence(
        text=doc.text,
        tokens=tuple(token.text for token in doc),
        starts=tuple(token.idx for token in doc),
        spans=tuple(Span(e.start, e.end, e.label_, e.kb_id_ or None) for e in doc.ents),
        doc=place.get("doc", number),
        offset=place.get("offset", 0),
    )
