"""What `--guesser` means. Nothing heavy is imported unless a guesser is used."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import TYPE_CHECKING

from corpora import BondnerError
from corpora.runtime import log
from gazetteers.store import cache_folder

if TYPE_CHECKING:
    from kbmatch import Adviser, Brief, Labeller, LabelOptions
    from pipelines.gold import Gold
    from pipelines.guessing.answers import Answers

_ENGLISH = "answerdotai/ModernBERT-base", "sentence-transformers/all-mpnet-base-v2"
_MULTILINGUAL = (
    "FacebookAI/xlm-roberta-base",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
)


@dataclass(frozen=True)
class GuesserOptions:
    """`guesser` is auto, off, a masked language model, or an OpenAI-compatible URL.

    `model` is the endpoint's model, or else the sentence encoder. `budget` is the most
    questions: prompts to a local model, or sentences to an endpoint.
    """

    guesser: str = "auto"
    _: KW_ONLY
    model: str | None = None
    budget: int = 12_000


def open_labeller(
    options: "LabelOptions",
    guessing: GuesserOptions | None,
    gold: "Gold | None" = None,
    device: str = "auto",
) -> "Labeller":
    from kbmatch import Labeller

    guessing = guessing or GuesserOptions()
    if guessing.budget < 1:
        raise BondnerError("the guesser's budget must be at least 1")
    adviser = partial(_adviser, guessing, device, options.wikidata.offline)
    return Labeller(options, adviser, *gold or ())


@contextmanager
def _adviser(
    options: GuesserOptions, device: str, offline: bool, brief: "Brief"
) -> Iterator["Adviser | None"]:
    choice = options.guesser
    if choice == "off" or not brief.types.types:
        yield None
        return
    from pipelines.guessing.answers import Answers

    with closing(Answers(cache_folder() / "guesses.db")) as answers:
        if "://" in choice:
            yield _remote(choice, options, offline, brief, answers)
        else:
            yield _local(choice, options, device, offline, brief, answers)


def _remote(
    url: str, options: GuesserOptions, offline: bool, brief: "Brief", answers: "Answers"
) -> "Adviser":
    from kbmatch.guess import Extractor
    from pipelines.guessing.endpoint import Endpoint

    endpoint = Endpoint(url, options.model, brief.types, answers, offline, brief.missing)
    return Extractor(endpoint.extract, brief, options.budget)


def _local(
    choice: str,
    options: GuesserOptions,
    device: str,
    offline: bool,
    brief: "Brief",
    answers: "Answers",
) -> "Adviser | None":
    from kbmatch.guess import Guesser
    from ner.pretrained import choose_device
    from pipelines.guessing.local import LocalModels

    choose_device(device)
    masked, embedder = _ENGLISH if brief.language.is_english else _MULTILINGUAL
    masked, embedder = masked if choice == "auto" else choice, options.model or embedder
    try:
        models = LocalModels(masked, embedder, answers, device, offline)
    except BondnerError as error:
        if choice != "auto" or options.model:
            raise
        cause = str(error).partition("\n")[0]
        kinds = brief.types.types.items()
        if needy := [n for n, k in kinds if not (k.has_rules or k.examples or n in brief.listed)]:
            raise BondnerError(
                f"only the guesser could find {', '.join(needy)}, and it is missing: {cause}"
            ) from None
        brief.missing.add("the guesser")
        log.warning("Going on without the guesser, so the labels will be fewer: %s", cause)
        return None
    log.info("Guessing with %s and %s.", masked, embedder)
    return Guesser(models, brief, options.budget, may_rest=choice == "auto")
