"""Options that several commands share, in groups that each build one settings object."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple

import msgspec
from typer import Argument, Option

from corpora import OutputFormat, ReadOptions
from corpora.formats import InputFormat, Split
from ner import MethodName, TrainingConfig
from pipelines.files import Output
from pipelines.guessing import GuesserOptions

if TYPE_CHECKING:
    from gazetteers import TypeSet, WikidataOptions
    from kbmatch import LabelOptions

Command = Callable[..., Any]

Corpus = Annotated[list[str], Argument(help="Files or folders of text; - is standard input.")]
Labels = Annotated[str, Argument(help="A label file, in any format.")]
Model = Annotated[
    Path, Argument(help="A model folder, or hf:NAME for one on the Hugging Face Hub.")
]
OutputFile = Annotated[
    str | None, Option("--output", "-o", help="The file to write, instead of standard output.")
]
OutputFolder = Annotated[Path, Option("--output", "-o", help="The folder to write.")]
Format = Annotated[OutputFormat | None, Option(help="By default, what the extension suggests.")]
Markers = Annotated[bool, Option("--docstart", help="Open each CoNLL document with a marker.")]
Types = Annotated[
    str | None,
    Option(metavar="NAME|FILE", help='A preset, a TOML file, or names: "dish, cuisine".'),
]
Language = Annotated[str, Option(metavar="CODE", help="The language of the text and its names.")]
StoredLanguage = Annotated[
    str | None, Option(metavar="CODE", help="By default, that of the labels or the model, else en.")
]
Jobs = Annotated[int | None, Option(min=1, help="Processes to use. By default, every core.")]
Contact = Annotated[
    str | None, Option(help="Your e-mail or web address, for Wikimedia. Or set BONDNER_CONTACT.")
]
Device = Annotated[str, Option(help="auto, cpu, cuda, cuda:N or mps.")]
Dev = Annotated[
    str | None, Option(metavar="FILE", help="Gold labels, to keep the best checkpoint.")
]
Gold = Annotated[
    list[str] | None, Option(metavar="FILE", help="Labels that you vouch for. May be repeated.")
]
Force = Annotated[
    bool, Option("--force", help="Replace a finished model, or a file that you made or edited.")
]
Offline = Annotated[bool, Option("--offline", help="Fetch nothing; use the caches.")]
Resume = Annotated[bool, Option("--resume", help="Continue an interrupted run.")]
NoBuiltin = Annotated[bool, Option("--no-builtin", help="Use only the sources of --kb.")]
Port = Annotated[int, Option(min=0, max=65535, help="0 takes any free one.")]
Ray = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Ray cluster.")]


def grouped(**groups: Command) -> Callable[[Command], Command]:
    """Show typer the parameters of each group, and pass the command what the group returns."""
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def expanded(**values: Any) -> Any:
            for name, group in groups.items():
                values[name] = group(**{key: values.pop(key) for key in members[name]})
            return command(**values)

        parameters = [
            member.replace(kind=member.KEYWORD_ONLY)
            for name, parameter in inspect.signature(command).parameters.items()
            for member in (members[name].values() if name in groups else [parameter])
        ]
        expanded.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        expanded.__annotations__ = {member.name: member.annotation for member in parameters}
        return expanded

    return decorate


def label_file_options(
    text_column: Annotated[
        list[str] | None, Option(help="The table's column or JSON key. May be repeated.")
    ] = None,
    token_column: Annotated[int | None, Option(min=1, help="In a file of columns, from 1.")] = None,
    tag_column: Annotated[int | None, Option(min=1, help="Likewise. By default, detected.")] = None,
    tags: Annotated[
        str | None, Option(metavar="NAMES", help="What numbered tags stand for: O,B-PER,I-PER.")
    ] = None,
) -> ReadOptions:
    names = tuple(name.strip(" '\"") for name in tags.strip("[] ").split(",")) if tags else None
    names = tuple(names[0].split()) if names and len(names) == 1 else names
    chosen = text_column[0] if text_column and len(text_column) == 1 else text_column or None
    return ReadOptions(
        text_column=chosen, token_column=token_column, tag_column=tag_column, tag_names=names
    )


@grouped(columns=label_file_options)
def reading_options(
    *,
    input_format: Annotated[
        InputFormat | None, Option(metavar="NAME", help="By default, detected.")
    ] = None,
    split: Annotated[Split, Option(help="What makes a document in a text file.")] = "auto",
    encoding: Annotated[str | None, Option(help="By default, detected.")] = None,
    columns: ReadOptions,
    skip_unreadable: Annotated[
        bool, Option("--skip-unreadable", help="Go on without files that cannot be read.")
    ] = False,
) -> ReadOptions:
    return dataclasses.replace(
        columns,
        format=input_format,
        split=split,
        encoding=encoding,
        skip_unreadable=skip_unreadable,
    )


def output_options(
    path: OutputFile = None, format: Format = None, markers: Markers = False
) -> Output:
    return Output(path, format, markers)


def load_types(name: str | None) -> "TypeSet | None":
    from gazetteers import TypeSet

    return TypeSet.load(name) if name else None


def wikidata_options(
    endpoint: Annotated[str | None, Option(metavar="URL", help="The SPARQL endpoint.")] = None,
    contact: Contact = None,
    cache: Annotated[Path | None, Option(help="By default, in your cache folder.")] = None,
    offline: Offline = False,
    max_requests: Annotated[
        int | None, Option(min=0, help="Ask Wikidata no more often, and go on with what it gave.")
    ] = None,
) -> "WikidataOptions":
    from gazetteers import WikidataOptions

    return WikidataOptions(
        endpoint or WikidataOptions.endpoint, contact, cache, offline, max_requests
    )


@grouped(wikidata=wikidata_options)
def label_options(
    *,
    kb: Annotated[
        list[str] | None,
        Option(
            metavar="SOURCE",
            help="Add wikidata, a gazetteer, a dump, a CSV or TSV of terms and types, "
            "TYPE=terms.txt, or a tagger as spacy:NAME, hf:NAME or gliner:NAME. Repeatable.",
        ),
    ] = None,
    no_builtin: NoBuiltin = False,
    types: Types = None,
    undecided: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Phrases of unknown type, one a line.")
    ] = None,
    wikidata: "WikidataOptions",
    candidates: Annotated[
        Literal["pos", "shape"] | None, Option(help="Find names by spaCy's tags, or by capitals.")
    ] = None,
    language: Language = "en",
    language_file: Annotated[
        Path | None, Option(metavar="FILE", help="More titles and small words, in TOML.")
    ] = None,
    spacy_model: Annotated[str | None, Option(metavar="NAME", help="For pos.")] = None,
    label_model: Annotated[
        Path | None, Option(metavar="FILE", help="Other weights for the label model.")
    ] = None,
    jobs: Jobs = None,
) -> "LabelOptions":
    from kbmatch import LabelOptions

    return LabelOptions(
        sources=tuple(kb or ()),
        builtin=not no_builtin,
        types=load_types(types),
        wikidata=wikidata,
        candidates=candidates,
        language=language,
        spacy_model=spacy_model,
        undecided=tuple(undecided or ()),
        jobs=jobs,
        language_file=language_file,
        label_model=label_model,
    )


class Linking(NamedTuple):
    """The labeller is imported only if `options` is called, and has some to give."""

    options: Callable[[], "LabelOptions | None"]
    offline: bool


@grouped(wikidata=wikidata_options)
def linking_options(
    *,
    kb: Annotated[
        list[str] | None,
        Option(metavar="SOURCE", help="As for label: gives Q-ids, and applies lists and blocks."),
    ] = None,
    no_builtin: NoBuiltin = False,
    types: Types = None,
    wikidata: "WikidataOptions",
) -> Linking:
    def options() -> "LabelOptions | None":
        if not kb and not types:
            return None
        from kbmatch import LabelOptions

        return LabelOptions(
            sources=kb or (), builtin=not no_builtin, types=load_types(types), wikidata=wikidata
        )

    return Linking(options, wikidata.offline)


def guesser_options(
    guesser: Annotated[
        str,
        Option(
            metavar="auto|off|MODEL|URL",
            help="Pretrained models that type what the sources cannot: the usual ones, none, a "
            "masked language model, or an OpenAI-compatible endpoint.",
        ),
    ] = "auto",
    guesser_model: Annotated[
        str | None, Option(metavar="NAME", help="The endpoint's model, or a sentence encoder.")
    ] = None,
    guesser_budget: Annotated[
        int | None,
        Option(min=1, help="Sentences to an endpoint (1,000), or else local prompts (12,000)."),
    ] = GuesserOptions.budget,
    answers: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="A batch's output, for what `ask` wrote. May be repeated."),
    ] = None,
) -> GuesserOptions:
    return GuesserOptions(
        guesser, model=guesser_model, budget=guesser_budget, answers=answers or ()
    )


def training_options(
    method: Annotated[MethodName | None, Option(help="By default, robust.")] = None,
    encoder: Annotated[
        str | None,
        Option(metavar="NAME|DIR", help="By default, RoBERTa; for other languages, XLM-R."),
    ] = None,
    seed: Annotated[int | None, Option(min=0, max=2**32, help="By default, 0.")] = None,
    max_steps: Annotated[int | None, Option(min=1, help="A cap on all stages together.")] = None,
    config_file: Annotated[
        str | None, Option("--config", metavar="NAME|FILE", help="Settings in TOML; flags win.")
    ] = None,
) -> TrainingConfig:
    flags = {"method": method, "encoder": encoder, "seed": seed, "max_steps": max_steps}
    config = TrainingConfig.load(config_file) if config_file else TrainingConfig()
    return msgspec.structs.replace(config, **{k: v for k, v in flags.items() if v is not None})
