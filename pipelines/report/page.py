"""Rendering the report."""

from collections.abc import Iterator
from functools import partial
from importlib.resources import files
from pathlib import Path

import jinja2
import msgspec

from corpora import ReadOptions, Sentence, aligned, score
from corpora.formats import STYLE, Hues, highlighted
from corpora.io import StrPath, display_name, text_output
from corpora.outputs import writing
from ner.model import LOG_FILE, find_model, opening, read_manifest
from pipelines.files import labels_in
from pipelines.report.charts import Points, line_chart, smoothed
from pipelines.report.statistics import BOUNDARY, MISSED, Comparison, LabelStatistics


def write_report(
    labels: StrPath,
    output: StrPath | None = None,
    *,
    gold: StrPath | None = None,
    model: StrPath | None = None,
    reading: ReadOptions | None = None,
    force: bool = False,
) -> None:
    """Write one HTML page that shows what a label file holds.

    Args:
        labels: A label file.
        output: The file to write, or None for standard output.
        gold: The right labels, for scores and errors.
        model: A model, for its training curves.
        reading: How to read the input.
        force: Replace a file that is not this command's own.
    """
    inputs = [labels, gold or labels]
    with writing(output, "report", inputs, force=force) as staged, text_output(staged) as out:
        out.write(report_page(labels, gold=gold, model=model, reading=reading))


def report_page(
    labels: StrPath,
    *,
    gold: StrPath | None = None,
    model: StrPath | None = None,
    reading: ReadOptions | None = None,
) -> str:
    statistics, comparison = LabelStatistics(), Comparison()
    sentences, scores = labels_in(labels, reading), None

    def observed(gold: StrPath) -> Iterator[tuple[Sentence, Sentence]]:
        names = (display_name(gold), display_name(labels))
        for truth, labelled in aligned(labels_in(gold, reading), sentences, names):
            statistics.add(labelled)
            comparison.add(truth, labelled)
            yield truth, labelled

    if gold:
        scores = score(observed(gold))
    else:
        for sentence in sentences:
            statistics.add(sentence)
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    hues = Hues()
    environment.filters |= {
        "highlighted": partial(highlighted, hues=hues),
        "colour": partial(_colour, hues=hues),
        "n": "{:,}".format,
    }
    template = (files("pipelines.report") / "page.html").read_text(encoding="utf-8")
    return environment.from_string(template).render(
        name=Path(display_name(labels)).name,
        style=STYLE,
        statistics=statistics,
        comparison=comparison,
        scores=scores,
        estimate=read_manifest(find_model(model)).estimate if model else None,
        charts=_training_charts(find_model(model) / LOG_FILE) if model else [],
    )


def _colour(label: str, hues: Hues) -> str:
    return {MISSED: "#e4e4e4", BOUNDARY: "#b5b5b5"}.get(label) or f"hsl({hues[label]} 70% 76%)"


def _training_charts(log: Path) -> list[str]:
    with opening(log):
        events = [msgspec.json.decode(line) for line in log.read_bytes().splitlines()]

    def points(event: str, value: str, stage: int | None = None) -> list[tuple[float, float]]:
        chosen = (e for e in events if e["event"] == event and e.get("stage") == stage)
        return [(e["step"], e[value]) for e in chosen]

    charts: dict[str, dict[str, Points]] = {
        "Loss": {
            "Stage I": smoothed(points("step", "loss", 1)),
            "Stage II": smoothed(points("step", "loss", 2)),
            "Gold": smoothed(points("step", "loss", 3)),
            "All gold": smoothed(points("step", "loss", 4)),
        },
        "Words that the teacher relabels": {"each round": points("round", "changed")},
        "Dev set": {name: points("dev", name) for name in ("f1", "precision", "recall")},
    }
    drawn = {title: {n: p for n, p in series.items() if p} for title, series in charts.items()}
    return [line_chart(title, series) for title, series in drawn.items() if series]
