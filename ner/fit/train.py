"""From labelled sentences to a model folder."""

import hashlib
import platform
from collections.abc import Iterable
from importlib import metadata
from itertools import chain, islice
from pathlib import Path
from typing import Any

from msgspec import convert
from msgspec.structs import replace
from safetensors import SafetensorError
from torch import OutOfMemoryError

from corpora import BondnerError, Sentence
from corpora.io import StrPath
from corpora.runtime import log
from ner.config import TrainingConfig
from ner.data.dataset import Dataset
from ner.data.swapping import with_swapped_names
from ner.data.trusted import Trusted
from ner.fit import migrations
from ner.fit.checkpoint import Checkpoint
from ner.fit.job import Job
from ner.fit.loop import Loop
from ner.fit.scale import Scale
from ner.fit.schedule import Feed, ScheduleLimits, Stage, plan
from ner.fit.student import start_accelerator
from ner.model import folder
from ner.model.card import model_card, reading_rules
from ner.model.encoder import Vocabulary, quiet, with_model_folder
from ner.model.hub import hub_offline
from ner.model.publishing import publishing, record_working_files, writing_model


def train(
    sentences: Iterable[Sentence],
    output: StrPath,
    config: TrainingConfig | None = None,
    *,
    dev: Iterable[Sentence] = (),
    device: str = "auto",
    resume: bool = False,
    force: bool = False,
    stage_one_cache: StrPath | None = None,
    gold: Iterable[Sentence] = (),
    held_out: Iterable[Sentence] = (),
    type_set: dict[str, Any] | None = None,
    offline: bool = False,
) -> Path:
    """Train a tagger, and write it to the folder `output`.

    `resume` continues from the checkpoint there, and `force` replaces a finished model. Runs
    that share a `stage_one_cache` folder train each distinct Stage I once. `gold` is trusted
    whole. So is `held_out`, but only after the tagger has been scored on it. The model keeps
    `type_set`, by default the first sentence's. With `offline`, nothing is fetched.
    """
    config, path = with_model_folder((config or TrainingConfig()).checked()), Path(output)
    is_done = resume and not force and folder.is_finished(path)
    inputs = [Path(config.encoder_name, name) for name in folder.MODEL_FILES]
    with writing_model(path, inputs, force=force or is_done), hub_offline(offline):
        checkpoint = path / folder.CHECKPOINT_FILE
        saved = Checkpoint.load(checkpoint) if resume and checkpoint.exists() else None
        gold, sentences = list(gold), iter(sentences)
        first = list(islice(sentences, 1))
        sentences = chain(first, sentences)
        if saved:
            config = replace(config, encoder=config.encoder or saved.identity["encoder"])
            config = migrations.settings_as_begun(config, saved)
            sentences = migrations.labels_as_begun(sentences, saved)
        config = config.for_language(next((s.language for s in first + gold), None))
        job = _job(config, path, device, saved, sentences, Trusted(gold, held_out), list(dev))
        if is_done:
            manifest = folder.read_manifest(path)
            stored = {**manifest.settings, "data": manifest.data_sha256}
            _refuse_changes(path, stored, _identity(job))
            log.info("%s is already finished.", path)
            return path
        type_set = type_set or next((sentence.type_set for sentence in first), None)
        _fit(
            job, saved, stage_one_cache, type_set or folder.inherited_type_set(config.encoder_name)
        )
    return path


def _job(
    config: TrainingConfig,
    path: Path,
    device: str,
    saved: Checkpoint | None,
    distant: Iterable[Sentence],
    trusted: Trusted,
    dev: list[Sentence],
) -> Job:
    accelerator = start_accelerator(device)
    vocabulary = Vocabulary.load(config)
    inherited = folder.inherited_types(config.encoder_name)
    distant = with_swapped_names(trusted.sifted(distant))
    data = Dataset(distant, vocabulary.cutter(), trusted.parts, inherited)
    # A run keeps the batches that it began with, on whatever devices it goes on.
    scale = Scale.of(config, data, accelerator.num_processes, accelerator.device.type != "cpu")
    scale = Scale(*saved.identity.get("scale", ())) if saved else scale
    scaled = scale.applied(config, data)
    feed = Feed(data, scaled)
    if saved:
        scaled = migrations.schedule_as_begun(scaled, feed.distant.per_epoch, saved)
    phases = plan(scaled, feed.distant.per_epoch, feed.gold[Stage.GOLD].per_epoch)
    limits = ScheduleLimits.of(scaled, feed, phases)
    return Job(
        config, scale, data, vocabulary, feed, phases, limits, dev, trusted, path, accelerator
    )


def _fit(
    job: Job,
    saved: Checkpoint | None,
    stage_one_cache: StrPath | None,
    type_set: dict[str, Any] | None,
) -> None:
    config, accelerator = job.config, job.accelerator
    shared = Path(stage_one_cache, f"{_stage_one_key(job)}.pt") if stage_one_cache else None
    state = _starting_point(job, saved, shared)
    log.info(
        "Training %s with %s on %s words: about %d steps, %d of them in the first stage.",
        *(config.encoder, config.method, f"{job.data.word_count:,}"),
        *(job.phases[-1].steps.stop, len(job.phases[0].steps)),
    )
    if accelerator.is_main_process:
        record_working_files(job.folder)
    loop = Loop(job, state)
    try:
        loop.run(lambda finished: finished.save(shared) if shared else None)
    except OutOfMemoryError:
        batch_size = config.sentences_a_step * job.scale.batch
        raise BondnerError(
            f"{accelerator.device} ran out of memory at {batch_size} sentences a step. "
            "Set a smaller batch_size in --config"
        ) from None
    if accelerator.is_main_process:
        _publish(job, loop, state, type_set)
        (job.folder / folder.CHECKPOINT_FILE).unlink(missing_ok=True)
    accelerator.wait_for_everyone()


def _identity(job: Job) -> dict[str, Any]:
    return {
        **job.config.as_json(),
        "data": job.data.sha256,
        "scores": job.data.trust_sha256,
        "exhaustive": job.data.exhaustive,
        "scale": list(job.scale),
    }


def _stage_one_key(job: Job) -> str:
    """Hash whatever Stage I depends on."""
    config, identity = job.config, _identity(job)
    del identity["optimiser"]["stage2_factor"]
    for key in ("method", "stage2", "max_steps", "epochs", "robust", "gold_steps"):
        del identity[key]
    own = config.method_class.stage_one_settings(config)
    waiting = job.limits.repeats, config.method_class.enough_agreement
    parts = identity, own, job.phases[0], waiting if job.limits.repeats else None, job.dev
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _starting_point(
    job: Job, saved: Checkpoint | None, shared_stage_one: Path | None
) -> Checkpoint:
    own = job.folder / folder.CHECKPOINT_FILE
    if saved:
        _refuse_changes(own, saved.identity, _identity(job))
        log.info("Resuming after step %d.", saved.taken)
        return saved
    if own.exists():
        if not (job.folder / folder.LOG_FILE).exists():
            Checkpoint.load(own)  # Another program's checkpoint is not ours to replace.
        log.warning("Starting afresh; --resume would have continued from %s.", own)
    if shared_stage_one and shared_stage_one.exists():
        state = Checkpoint.load(shared_stage_one)
        state.identity = _identity(job)
        return state
    return Checkpoint(_identity(job))


def _refuse_changes(path: Path, stored: dict[str, Any], wanted: dict[str, Any]) -> None:
    stored, wanted = folder.shareable(stored), folder.shareable(wanted)
    if changed := [key for key, value in stored.items() if wanted.get(key) != value]:
        raise BondnerError(
            f"cannot resume {path}: its run differs in {', '.join(changed)}. "
            "Give the same labels and settings, or start afresh without --resume"
        )


def _publish(job: Job, loop: Loop, state: Checkpoint, type_set: dict[str, Any] | None) -> None:
    versions = {name: metadata.version(name) for name in ("bondner", "torch", "transformers")}
    estimates = [convert(e, folder.Estimate) for e in state.events if e["event"] == "estimate"]
    for estimate in estimates:
        log.info("%s", estimate.in_words)
    manifest = folder.Manifest(
        estimate=next(iter(estimates), None),
        format_version=folder.FORMAT_VERSION,
        types=job.data.tags.types,
        max_length=job.vocabulary.max_length,
        passage_words=job.vocabulary.passage_words,
        type_set=type_set,
        language=job.data.language or "en",
        pad_id=job.vocabulary.pad_id,
        steps=state.taken,
        seconds=round(state.seconds, 1),
        data_sha256=job.data.sha256,
        settings=job.config.as_json(),
        versions={**versions, "python": platform.python_version()},
    )
    loop.student.model.config.bondner = reading_rules(manifest, job.vocabulary.cutter())
    with publishing(job.folder, manifest) as staging, quiet():
        try:
            loop.student.model.save_pretrained(staging)
        except SafetensorError as error:
            raise BondnerError(f"cannot write the model to {job.folder}: {error}") from error
        job.vocabulary.tokenizer.save_pretrained(staging)
        (staging / "README.md").write_text(model_card(manifest, job.data), encoding="utf-8")
