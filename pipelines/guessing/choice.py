"""What `--guesser` means. Nothing heavy is imported unless a guesser is used."""

from contextlib import ExitStack, closing
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import TYPE_CHECKING

from corpora import BondnerError
from corpora.runtime import log
from gazetteers.store import AnswerCache

if TYPE_CHECKING:
    from kbmatch import Labeller, LabelOptions
    from kbmatch.evidence import EvidenceSource, SourceContext
    from pipelines.gold import Gold

LOCAL_BUDGET, _ENDPOINT_BUDGET = 12_000, 1_000
_ENGLISH = "answerdotai/ModernBERT-base", "sentence-transformers/all-mpnet-base-v2"
_MULTILINGUAL = (
    "FacebookAI/xlm-roberta-base",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
)


@dataclass(frozen=True)
class GuesserOptions:
    """`guesser` is auto, off, a masked language model, or an OpenAI-compatible URL.

    `model` is the endpoint's model, or else the sentence encoder. `budget` is the most
    questions: prompts to a local model and sentences to a tagger (12,000 by default), or sentences
    to an endpoint (1,000).
    """

    guesser: str = "auto"
    _: KW_ONLY
    model: str | None = None
    budget: int | None = None


def open_labeller(
    options: "LabelOptions",
    guessing: GuesserOptions | None,
    gold: "Gold | None" = None,
    device: str = "auto",
) -> "Labeller":
    from kbmatch import Labeller

    guessing = guessing or GuesserOptions()
    if guessing.budget is not None and guessing.budget < 1:
        raise BondnerError("the guesser's budget must be at least 1")
    return Labeller(options, partial(_model_sources, options, guessing, device), *gold or ())


def _model_sources(
    options: "LabelOptions",
    guessing: GuesserOptions,
    device: str,
    context: "SourceContext",
    opened: ExitStack,
) -> list["EvidenceSource"]:
    from pipelines.guessing.taggers import tagger_sources

    offline, choice = options.wikidata.offline, guessing.guesser
    budget = LOCAL_BUDGET if "://" in choice else guessing.budget or LOCAL_BUDGET
    sources = tagger_sources(options.sources, context.types, budget, device, offline)
    if choice == "off" or not context.types.types:
        return sources
    if "://" in choice:
        from pipelines.guessing.endpoint import Endpoint

        budget = guessing.budget or _ENDPOINT_BUDGET
        sources.append(Endpoint(choice, guessing.model, context, budget, offline))
        guessing = GuesserOptions()
    answers = opened.enter_context(closing(AnswerCache()))
    return sources + _local(guessing, device, offline, context, answers, is_needed=not sources)


def _local(
    guessing: GuesserOptions,
    device: str,
    offline: bool,
    context: "SourceContext",
    answers: AnswerCache,
    is_needed: bool,
) -> list["EvidenceSource"]:
    from kbmatch.evidence import Guesser, RoleSource
    from ner.pretrained import choose_device
    from pipelines.guessing.local import LocalModels

    choose_device(device)
    is_auto = guessing.guesser == "auto"
    masked, embedder = _ENGLISH if context.language.is_english else _MULTILINGUAL
    masked, embedder = masked if is_auto else guessing.guesser, guessing.model or embedder
    try:
        models = LocalModels(masked, embedder, answers, device, offline)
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
