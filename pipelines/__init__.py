"""The workflows behind the commands, as plain functions."""

from typing import TYPE_CHECKING

from corpora.runtime import lazy_names

if TYPE_CHECKING:
    from pipelines.evaluation import evaluate
    from pipelines.files import Output, convert
    from pipelines.gazetteer_export import export_gazetteer
    from pipelines.labelling import label
    from pipelines.prediction import predict
    from pipelines.report.page import write_report
    from pipelines.running import run
    from pipelines.suggestions import Suggestion, suggest
    from pipelines.training import train

__all__ = [
    "Output",
    "Suggestion",
    "convert",
    "evaluate",
    "export_gazetteer",
    "label",
    "predict",
    "run",
    "suggest",
    "train",
    "write_report",
]

__getattr__ = lazy_names(
    __name__,
    Output="files",
    Suggestion="suggestions",
    convert="files",
    evaluate="evaluation",
    export_gazetteer="gazetteer_export",
    label="labelling",
    predict="prediction",
    run="running",
    suggest="suggestions",
    train="training",
    write_report="report.page",
)
