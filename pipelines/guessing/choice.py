"""What `--guesser` means. Nothing heavy is imported unless a guesser is used."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from corpora import BondnerError, Sentence, path_list
from corpora.io import StrPath
from corpora.runtime import log

if TYPE_CHECKING:
    from gazetteers.store import AnswerCache
    from kbmatch import Labeller, LabelOptions
    from kbmatch.evidence import EvidenceSource, Models, SourceContext
    from pipelines.gold import Gold

LoadModels = Callable[[str, str, "AnswerCache", str, bool], "Models"]
"""From the two models' names, the cache, the device and whether to stay offline."""

LOCAL_BUDGET, _ENDPOINT_BUDGET = 12_000, 1_000
_ENGLISH = "answerdotai/ModernBERT-base", "sentence-transformers/all-mpnet-base-v2"
_MULTILINGUAL = (
    "FacebookAI/xlm-roberta-base",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
)


@dataclass(frozen=True)
class GuesserOptions:
    """The pretrained models that label beside the lists and gazetteers.

    Args:
        guesser: auto, off, a masked language model, or the URL of an OpenAI-compatible endpoint.
        model: The endpoint's model, or else the sentence encoder.
        budget: The most sentences for an endpoint (1,000 by default). Without one, the most
            prompts to the local model, and sentences to a pretrained tagger (12,000).
        answers: A batch service's output files, for the requests that `ask` wrote.
    """

    guesser: str = "auto"
    _: KW_ONLY
    model: str | None = None
    budget: int | None = None
    answers: Sequence[StrPath] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "answers", tuple(path_list(self.answers)))

    @property
    def is_endpoint(self) -> bool:
        return "://" in self.guesser


def open_labeller(
    options: "LabelOptions",
    guessing: GuesserOptions | None,
    gold: "Gold | None" = None,
    device: str = "auto",
    to_ask: int = 0,
    load_models: LoadModels | None = None,
) -> "Labeller":
    """With `to_ask`, the labeller's teacher chooses so many sentences, and sends none."""
    from gazetteers.store import AnswerCache
    from kbmatch import Labeller

    guessing, offline = guessing or GuesserOptions(), options.wikidata.offline
    if guessing.budget is not None and guessing.budget < 1:
        raise BondnerError("the guesser's budget must be at least 1")
    local = GuesserOptions() if guessing.is_endpoint else guessing

    def model_sources(context: "SourceContext", opened: ExitStack) -> list["EvidenceSource"]:
        from pipelines.guessing.taggers import tagger_sources

        budget = local.budget or LOCAL_BUDGET
        sources = tagger_sources(options.sources, context.types, budget, device, offline)
        if context.types.types and (guessing.is_endpoint or guessing.answers or to_ask):
            sources.append(_teacher(guessing, context, gold or ([], []), offline, to_ask))
        if context.types.types and local.guesser != "off":
            answers = opened.enter_context(closing(AnswerCache()))
            sources += _local(
                local, device, offline, context, answers, load_models, is_needed=not sources
            )
        return sources

    return Labeller(options, model_sources, *gold or ())


def _teacher(
    guessing: GuesserOptions,
    context: "SourceContext",
    gold: "tuple[list[Sentence], list[Sentence]]",
    offline: bool,
    to_ask: int,
) -> "EvidenceSource":
    from pipelines.teaching.batch_files import AnswerFiles
    from pipelines.teaching.endpoint import Endpoint
    from pipelines.teaching.prompt import Prompt
    from pipelines.teaching.teacher import ChatTeacher

    prompt, endpoint, budget = Prompt(context.types, gold[0]), None, to_ask
    files = AnswerFiles(guessing.answers, context.types) if guessing.answers else None
    if guessing.is_endpoint:
        endpoint = Endpoint(guessing.guesser, guessing.model, prompt, offline)
        budget = guessing.budget or _ENDPOINT_BUDGET
    corrected = [*gold[0], *gold[1]]
    return ChatTeacher(context, prompt, corrected, budget=budget, endpoint=endpoint, files=files)


def _local(
    guessing: GuesserOptions,
    device: str,
    offline: bool,
    context: "SourceContext",
    answers: "AnswerCache",
    load_models: LoadModels | None,
    is_needed: bool,
) -> list["EvidenceSource"]:
    from kbmatch.evidence import Guesser, RoleSource
    from ner.pretrained import choose_device
    from pipelines.guessing import local

    choose_device(device)
    is_auto = guessing.guesser == "auto"
    masked, embedder = _ENGLISH if context.language.is_english else _MULTILINGUAL
    masked, embedder = masked if is_auto else guessing.guesser, guessing.model or embedder
    try:
        models = (load_models or local.load_models)(masked, embedder, answers, device, offline)
    except BondnerError as error:
        if not is_auto or guessing.model:
            raise
        _go_on_without(str(error).partition("\n")[0], context, is_needed)
        return []
    log.info("Guessing with %s and %s.", masked, embedder)
    budget = guessing.budget or LOCAL_BUDGET
    guesser = Guesser(models, context, budget, skip_if_enough_labels=is_auto)
    return [guesser, RoleSource(context, models)]


def _go_on_without(cause: str, context: "SourceContext", is_needed: bool) -> None:
    needy = [
        name
        for name, kind in context.types.types.items()
        if not (kind.has_rules or kind.kinds or kind.examples or name in context.listed)
    ]
    if needy and is_needed:
        raise BondnerError(
            f"only the guesser could find {', '.join(needy)}, and it is missing: {cause}"
        ) from None
    context.missing.add("the guesser")
    log.warning("Going on without the guesser, so the labels will be fewer: %s", cause)
