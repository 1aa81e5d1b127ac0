"""What `--guesser` means. Nothing heavy is imported unless a guesser is used."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from corpora import BondnerError, Sentence
from corpora.runtime import log
from gazetteers.store import cache_folder

if TYPE_CHECKING:
    from kbmatch import Adviser, Brief, Labeller, LabelOptions
    from pipelines.guessing.answers import Answers

_ENGLISH = "answerdotai/ModernBERT-base", "sentence-transformers/all-mpnet-base-v2"
_MULTILINGUAL = (
    "FacebookAI/xlm-roberta-base",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
)


@dataclass(frozen=True)
class GuesserOptions:
    """`guesser` is auto, off, a masked language model, or an OpenAI-compatible URL.

    With None, the command chooses. `model` is the endpoint's model, or else the sentence encoder.
    `budget` is the most questions: prompts to a local model, or sentences to an endpoint.
    """

    guesser: str | None = None
    model: str | None = None
    budget: int = 12_000
    device: str = "auto"


def open_labeller(
    options: "LabelOptions", guessing: GuesserOptions | None, gold: Sequence[Sentence] = ()
) -> "Labeller":
    """Unless it is asked for, the guesser comes only for a type that needs it."""
    from kbmatch import Labeller

    guessing = guessing or GuesserOptions()
    if guessing.budget < 1:
        raise BondnerError("the guesser's budget must be at least 1")
    return Labeller(options, partial(_adviser, guessing, options.wikidata.offline), gold)


@contextmanager
def _adviser(options: GuesserOptions, offline: bool, brief: "Brief") -> Iterator["Adviser | None"]:
    needy = [
        name
        for name, kind in brief.types.types.items()
        if kind.is_described and not kind.has_rules and name not in brief.listed
    ]
    choice = options.guesser or ("auto" if needy else "off")
    if choice == "off" or not brief.types.types:
        yield None
        return
    from pipelines.guessing.answers import Answers

    with closing(Answers(cache_folder() / "guesses.db")) as answers:
        if "://" in choice:
            yield _remote(choice, options, offline, brief, answers)
        else:
            yield _local(choice, options, offline, brief, answers)


def _remote(
    url: str, options: GuesserOptions, offline: bool, brief: "Brief", answers: "Answers"
) -> "Adviser":
    from kbmatch.guess import Extractor
    from pipelines.guessing.endpoint import Endpoint

    endpoint = Endpoint(url, options.model, brief.types, answers, offline)
    return Extractor(endpoint.extract, brief, options.budget)


def _local(
    choice: str, options: GuesserOptions, offline: bool, brief: "Brief", answers: "Answers"
) -> "Adviser | None":
    from kbmatch.guess import Guesser
    from ner.pretrained import choose_device
    from pipelines.guessing.local import LocalModels

    choose_device(options.device)
    masked, embedder = _ENGLISH if brief.language.is_english else _MULTILINGUAL
    masked, embedder = masked if choice == "auto" else choice, options.model or embedder
    try:
        models = LocalModels(masked, embedder, answers, options.device, offline)
    except BondnerError as error:
        if choice != "auto" or options.model:
            raise
        cause = str(error).partition("\n")[0]
        log.warning("Going on without the guesser, so the labels will be fewer: %s", cause)
        return None
    log.info("Guessing with %s and %s.", masked, embedder)
    return Guesser(models, brief, options.budget, may_rest=choice == "auto")
