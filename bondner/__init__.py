"""Named-entity taggers from raw text. Every public name is here, and is imported on first use."""

from typing import TYPE_CHECKING

from bondner import _hidden
from corpora.runtime import public_names

if TYPE_CHECKING:
    from corpora import (
        BondnerError,
        Document,
        ReadOptions,
        Score,
        Scores,
        Sentence,
        Span,
        Undecided,
        read_corpus,
        read_labels,
        score,
        write_labels,
    )
    from gazetteers import (
        Contents,
        EntityType,
        Entry,
        Gazetteer,
        Item,
        Source,
        TypeSet,
        WikidataOptions,
        build_gazetteer,
        search_wikidata,
    )
    from kbmatch import Explanation, Labeller, LabelOptions, Summary
    from ner import (
        Consistency,
        Entity,
        Optimiser,
        Robust,
        StageOne,
        StageTwo,
        Tagger,
        TrainingConfig,
        export_onnx,
    )
    from pipelines import (
        GuesserOptions,
        Output,
        Suggestion,
        convert,
        draft_types,
        evaluate,
        explain,
        export_gazetteer,
        label,
        predict,
        run,
        suggest,
        train,
        write_report,
    )

__all__ = [
    "BondnerError",
    "Consistency",
    "Contents",
    "Document",
    "Entity",
    "EntityType",
    "Entry",
    "Explanation",
    "Gazetteer",
    "GuesserOptions",
    "Item",
    "LabelOptions",
    "Labeller",
    "Optimiser",
    "Output",
    "ReadOptions",
    "Robust",
    "Score",
    "Scores",
    "Sentence",
    "Source",
    "Span",
    "StageOne",
    "StageTwo",
    "Suggestion",
    "Summary",
    "Tagger",
    "TrainingConfig",
    "TypeSet",
    "Undecided",
    "WikidataOptions",
    "build_gazetteer",
    "convert",
    "draft_types",
    "evaluate",
    "explain",
    "export_gazetteer",
    "export_onnx",
    "label",
    "predict",
    "read_corpus",
    "read_labels",
    "run",
    "score",
    "search_wikidata",
    "suggest",
    "train",
    "write_labels",
    "write_report",
]

# `train` is that of `pipelines`, over files. `ner.train` takes sentences.
__getattr__ = public_names(__name__, "corpora", "pipelines", "gazetteers", "kbmatch", "ner")
