"""Label Studio tasks: our spans go out as predictions, and annotations come back as labels."""

import json
import re
from collections.abc import Iterable
from typing import Annotated, Any, TextIO

import msgspec
from msgspec import Meta, Struct

from corpora.formats.json_text import check_nesting
from corpora.formats.source import Source
from corpora.formats.standoff import in_characters
from corpora.formats.text_fields import field_cut_by, has_text, text_keys
from corpora.sentences import Sentence, Span

Fields = dict[str, Any]

_SPAN_RESULTS = ("labels", "hypertextlabels", "taxonomy")
_TASK_KEYS = frozenset(("annotations", "completions", "predictions"))


class _Notes(Struct):
    text: list[str] = []


class _Result(Struct):
    value: dict[str, Any] = {}
    type: str = "labels"
    to_name: str = ""
    meta: _Notes | None = None
    score: float | None = None


class _Labels(Struct):
    start: int
    end: int
    labels: Annotated[list[str], Meta(min_length=1)]
    text: str | None = None


class _Annotation(Struct):
    result: list[_Result] = []
    was_cancelled: bool = False
    skipped: bool = False


class _Task(Struct):
    data: dict[str, Any]
    annotations: list[_Annotation] = []
    completions: list[_Annotation] = []
    predictions: list[_Annotation | int] = []


def fields_of(record: Fields, source: Source) -> Fields:
    """Give the user's own fields, which a task keeps under `data`."""
    data = record.get("data")
    if not isinstance(data, dict) or has_text(record, source):
        return record
    if _TASK_KEYS.isdisjoint(record) and not (has_text(data, source) or "tokens" in data):
        return record
    others = {} if _TASK_KEYS & record.keys() else {k: v for k, v in record.items() if k != "data"}
    return {"id": record["id"], **others, **data} if "id" in record else others | data


def translated(record: Fields, source: Source) -> Fields | None:
    if (fields := fields_of(record, source)) is not record:
        return _from_task(msgspec.convert(record, _Task), source) if source.wants_labels else fields
    lists = (own for own in record.values() if isinstance(own, list) and source.wants_labels)
    flat = [span for own in lists for span in own if isinstance(span, dict) and "labels" in span]
    if flat or (source.wants_labels and "annotation_id" in record):  # JSON-MIN, CSV and TSV.
        if not flat and record["annotation_id"] in (None, ""):
            source.notes.count("leaving out a task that nobody finished")
            return None
        return {**record, "spans": [_span(_Result(value), source) for value in flat]}
    return record


def is_cell(cell: object) -> bool:
    return isinstance(cell, str) and cell.lstrip().startswith("[") and '"labels"' in cell


def from_cells(row: Fields) -> Fields:
    """The CSV and TSV exports hold each task's spans as JSON in a cell."""
    for cell in filter(is_cell, row.values()):
        check_nesting(cell)
    return {key: json.loads(cell) if is_cell(cell) else cell for key, cell in row.items()}


def _from_task(task: _Task, source: Source) -> Fields | None:
    """Take a task's latest annotation, else its latest prediction. With neither it is no label."""
    by_people = task.annotations or task.completions
    predictions = () if source.tags == "gold" else task.predictions
    versions = [
        version
        for version in by_people or predictions
        if isinstance(version, _Annotation) and not (version.was_cancelled or version.skipped)
    ]
    if not versions:
        source.notes.count("leaving out a task that nobody finished")
        return None
    results = [result for result in versions[-1].result if result.type == "labels"]
    others = sum(own.type in _SPAN_RESULTS for own in versions[-1].result) - len(results)
    source.notes.count("leaving out a span that is not of a `Labels` tag", others)
    results = _on_the_text(results, task.data, source)
    settled = {"undecided": None} if by_people else {}
    return {**task.data, **settled, "spans": [_span(result, source) for result in results]}


def _on_the_text(results: list[_Result], data: Fields, source: Source) -> list[_Result]:
    """A task may have several texts, and a result's `to_name` need not be a field's name."""
    wanted, kept = text_keys(data, source), []
    for name in dict.fromkeys(result.to_name for result in results):
        some = [result for result in results if result.to_name == name]
        cut = field_cut_by([result.value for result in some], data)
        fields = [name] if name in data and (name in cut or not cut) else cut
        if not wanted or not fields or wanted[0] in fields:
            kept += some
    source.notes.count("leaving out a span on another text field", len(results) - len(kept))
    return kept


def _span(result: _Result, source: Source) -> Fields:
    found = msgspec.convert(result.value, _Labels, strict=False)
    source.notes.count("leaving out a span's second label", len(found.labels) - 1)
    qids = (own for own in (result.meta.text if result.meta else ()) if re.fullmatch(r"\S+", own))
    edges = {"start": found.start, "end": found.end, "text": found.text}
    return {**edges, "label": found.labels[0], "qid": next(qids, None), "score": result.score}


def write(sentences: Iterable[Sentence], out: TextIO) -> None:
    out.write("[")
    for index, sentence in enumerate(sentences):
        results = [_result(sentence, span) for span in sentence.spans]
        doubts = [in_characters(sentence, doubt) for doubt in sentence.undecided]
        known = {"undecided": doubts or None, "language": sentence.language}
        task = {
            "data": {
                "text": sentence.text,
                "tokens": sentence.tokens,
                "doc": sentence.doc,
                "offset": sentence.offset,
                **{key: value for key, value in known.items() if value},
            },
            "predictions": [{"model_version": "bondner", "result": results}],
        }
        out.write(("," if index else "") + "\n" + json.dumps(task, ensure_ascii=False))
    out.write("\n]\n")


def _result(sentence: Sentence, span: Span) -> Fields:
    start, end = sentence.characters(span)
    value = {"start": start, "end": end, "text": sentence.text[start:end], "labels": [span.label]}
    known = {"meta": span.qid and {"text": [span.qid]}, "score": span.score}
    result = {"from_name": "label", "to_name": "text", "type": "labels", "value": value}
    return result | {key: own for key, own in known.items() if own is not None}
