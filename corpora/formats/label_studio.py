"""Label Studio tasks: our spans go out as predictions, and annotations come back as labels."""

import json
from collections.abc import Iterable
from typing import Annotated, Any, TextIO

import msgspec
from msgspec import Meta, Struct

from corpora.formats.source import TagRule
from corpora.sentences import Sentence, Span


class _Result(Struct):
    value: dict[str, Any] = {}
    type: str = "labels"


class _Labels(Struct):
    start: int
    end: int
    labels: Annotated[list[str], Meta(min_length=1, max_length=1)]


class _Annotation(Struct):
    result: list[_Result] = []
    was_cancelled: bool = False


class _Task(Struct):
    data: dict[str, Any]
    annotations: list[_Annotation] = []
    predictions: list[_Annotation | int] = []


def is_task(record: dict[str, Any]) -> bool:
    return isinstance(record.get("data"), dict)


def to_record(record: dict[str, Any], tags: TagRule) -> dict[str, Any] | None:
    """Take a task's latest annotation, else its latest prediction. With neither it is no label."""
    task = msgspec.convert(record, _Task)
    if tags == "ignore":
        return task.data
    predictions = () if tags == "gold" or task.annotations else task.predictions
    versions = [
        version
        for version in (*predictions, *task.annotations)
        if isinstance(version, _Annotation) and not version.was_cancelled
    ]
    if not versions:
        return None
    results = versions[-1].result
    found = [msgspec.convert(r.value, _Labels, strict=False) for r in results if r.type == "labels"]
    spans = [{"start": s.start, "end": s.end, "label": s.labels[0]} for s in found]
    return {**task.data, "spans": spans}


def write(sentences: Iterable[Sentence], out: TextIO) -> None:
    out.write("[")
    for index, sentence in enumerate(sentences):
        results = [_result(sentence, span) for span in sentence.spans]
        task = {
            "data": {
                "text": sentence.text,
                "tokens": sentence.tokens,
                "doc": sentence.doc,
                "offset": sentence.offset,
            },
            "predictions": [{"model_version": "bondner", "result": results}],
        }
        out.write(("," if index else "") + "\n" + json.dumps(task, ensure_ascii=False))
    out.write("\n]\n")


def _result(sentence: Sentence, span: Span) -> dict[str, Any]:
    start, end = sentence.characters(span)
    value = {"start": start, "end": end, "text": sentence.text[start:end], "labels": [span.label]}
    return {"from_name": "label", "to_name": "text", "type": "labels", "value": value}
