"""The workflows behind the commands, as plain functions."""

from typing import TYPE_CHECKING

from corpora.runtime import lazy_names

if TYPE_CHECKING:
    from pipelines.asking import ask
    from pipelines.checkup import doctor
    from pipelines.comparing import Comparison, compare
    from pipelines.distilling import distil
    from pipelines.drafting import draft_types
    from pipelines.evaluation import evaluate
    from pipelines.files import Output, convert
    from pipelines.gazetteer_export import export_gazetteer
    from pipelines.guessing import GuesserOptions
    from pipelines.labelling import explain, label
    from pipelines.linking import LinkingTagger
    from pipelines.prediction import predict
    from pipelines.redacting.workflow import redact
    from pipelines.report.page import write_report
    from pipelines.reviewing.server import review
    from pipelines.running import run
    from pipelines.sampling import sample
    from pipelines.serving.server import serve
    from pipelines.studio.server import open_studio
    from pipelines.suggestions import Suggestion, suggest, suggest_from_labels
    from pipelines.training import train

__all__ = [
    "Comparison",
    "GuesserOptions",
    "LinkingTagger",
    "Output",
    "Suggestion",
    "ask",
    "compare",
    "convert",
    "distil",
    "doctor",
    "draft_types",
    "evaluate",
    "explain",
    "export_gazetteer",
    "label",
    "open_studio",
    "predict",
    "redact",
    "review",
    "run",
    "sample",
    "serve",
    "suggest",
    "suggest_from_labels",
    "train",
    "write_report",
]

__getattr__ = lazy_names(
    __name__,
    Comparison="comparing",
    GuesserOptions="guessing",
    LinkingTagger="linking",
    Output="files",
    Suggestion="suggestions",
    ask="asking",
    compare="comparing",
    convert="files",
    distil="distilling",
    doctor="checkup",
    draft_types="drafting",
    evaluate="evaluation",
    explain="labelling",
    export_gazetteer="gazetteer_export",
    label="labelling",
    open_studio="studio.server",
    predict="prediction",
    redact="redacting.workflow",
    review="reviewing.server",
    run="running",
    sample="sampling",
    serve="serving.server",
    suggest="suggestions",
    suggest_from_labels="suggestions",
    train="training",
    write_report="report.page",
)
