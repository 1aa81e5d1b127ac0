"""Run folders of format 1. Their stamps hash the `repr` of the settings as they then were."""

from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from corpora import ReadOptions
from corpora.io import StrPath
from corpora.outputs import write_receipt
from gazetteers import TypeSet, types_for
from gazetteers.store import cache_state
from kbmatch import LabelOptions
from ner import TrainingConfig
from pipelines.guessing import GuesserOptions
from pipelines.labelling import sources_of
from pipelines.stamps import FORMAT_VERSION, Stamps, cache_fingerprint, hash_of

# Each class's fields, in order. Those after the bar were shown only if they were set.
_FIELDS = {
    "LabelOptions": "sources types wikidata candidates language spacy_model undecided jobs "
    "| language_file",
    "WikidataOptions": "endpoint contact cache offline | max_requests",
    "ReadOptions": "format split text_column encoding "
    "| token_column tag_column tag_names skip_unreadable",
    "GuesserOptions": "guesser model budget device",
    "TypeSet": "types exhaustive path",
    "EntityType": "description instance_of subclass_of where exclude terms match block heads "
    "first_words titles patterns person demonyms teams extends | examples languages",
    "Words": "heads first_words titles examples block",
    "TrainingConfig": "method encoder seed max_steps epochs batch_size max_length passage_words "
    "pretrained freeze_embeddings frozen_share keep stage1 stage2 optimiser consistency robust "
    "| gold_steps layers",
    "StageOne": "steps epochs regulariser",
    "StageTwo": "steps round_steps labels epsilon reinitialise regulariser",
    "Optimiser": "learning_rate head_factor stage2_factor betas weight_decay warmup one_schedule",
    "Consistency": "weight decay radius",
    "Robust": "q anchor outside_weight exhaustive votes",
}


class _Shown(str):
    def __repr__(self) -> str:
        return str(self)


def upgraded_stamps(
    old: Stamps,
    labels: Path,
    options: LabelOptions,
    *,
    format_1: tuple[str, str],
    current: tuple[str, str],
) -> Stamps:
    """Each pair holds this command's fingerprints of labelling and of training."""
    new = Stamps(FORMAT_VERSION)
    if old.labels == format_1[0]:
        new.labels = current[0]
        state = "wikidata" in options.sources and cache_state(options.wikidata.cache_path)
        new.cache = cache_fingerprint(options) if old.cache == _hash([], state) else None
    if format_1[1] in (old.training, old.model):
        write_receipt(labels, labels, "run", hidden=True)  # The stamp shows that it is unedited.
    # Any value tells the run that the checkpoint there is its own, of other settings.
    new.training = current[1] if old.training == format_1[1] else old.training
    new.model = current[1] if old.model == format_1[1] else None
    return new


def format_1_labelling(
    files: Iterable[StrPath],
    options: LabelOptions,
    reading: ReadOptions | None,
    guesser: GuesserOptions,
    gold: Iterable[StrPath],
) -> str:
    sources = [
        _hash([spec.location], spec.type) if spec.kind == "terms" else spec.fingerprint()
        for spec in sources_of(options, default=["builtin"])
    ]
    settings = _shown(
        options,
        sources=sources,
        types=_shown(options.types, path=None),
        wikidata=_shown(options.wikidata, contact=None, cache=None),
        undecided=(),
        jobs=None,
    )
    files_beside = [*gold, *filter(None, [options.language_file])]
    added = []
    if files_beside or guesser != GuesserOptions():
        budget = guesser.budget or 12_000
        name = None if guesser.guesser == "auto" else guesser.guesser
        added = [_hash(files_beside, _shown(guesser, guesser=name, budget=budget, device="auto"))]
    return _hash(files, settings, _shown(reading), *added)


def format_1_training(
    files: Iterable[StrPath], config: TrainingConfig, options: LabelOptions
) -> str:
    if config.robust.exhaustive is None:
        types: TypeSet = types_for(options.sources, options.types)
        config = replace(config, robust=replace(config.robust, exhaustive=types.exhaustive))
    return _hash(files, _shown(config))


def _hash(files: Iterable[StrPath], *settings: object) -> str:
    return hash_of(files, repr(settings).encode())


def _shown(value: object, **changes: object) -> object:
    if isinstance(value, dict):
        return {key: _shown(item) for key, item in value.items()}
    if (layout := _FIELDS.get(name := type(value).__name__)) is None:
        return value
    always, _, if_set = (part.split() for part in layout.partition("|"))
    fields = {key: changes.get(key, getattr(value, key, None)) for key in always + if_set}
    shown = (
        f"{key}={_shown(item)!r}"
        for key, item in fields.items()
        if not (
            key in (*if_set, "examples") and (item is None or item is False or item in ((), {}))
        )
    )
    return _Shown(f"{name}({', '.join(shown)})")
