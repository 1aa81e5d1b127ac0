"""The whole pipeline in one folder. A rerun skips what is finished and unchanged."""

import dataclasses
import filecmp
from pathlib import Path

import msgspec

from corpora import (
    BondnerError,
    Content,
    Paths,
    ReadOptions,
    corpus_files,
    guard_output,
    keep_out_of_corpus,
    path_list,
)
from corpora.io import StrPath, alone, replacing
from corpora.runtime import log
from gazetteers import types_for
from kbmatch import LabelOptions
from ner import TrainingConfig
from ner.model import CHECKPOINT_FILE, guard_model_folder, is_finished
from pipelines.files import Output, for_labels
from pipelines.guessing import GuesserOptions
from pipelines.labelling import knowledge_files, label
from pipelines.report.page import write_report
from pipelines.stamps import Stamps, cache_fingerprint, fingerprint, labelling_fingerprint
from pipelines.training import train


def run(
    corpus: Paths,
    output: StrPath,
    options: LabelOptions | None = None,
    config: TrainingConfig | None = None,
    *,
    dev: Paths | None = None,
    device: str = "auto",
    force: bool = False,
    reading: ReadOptions | None = None,
    guesser: GuesserOptions | None = None,
    gold: Paths | None = None,
) -> Path:
    """Write `labels.jsonl`, `model/` and `report.html` in `output`, and give the model's folder."""
    options, folder = options or LabelOptions(), Path(output)
    corpus, dev, gold = path_list(corpus), path_list(dev or []), path_list(gold or [])
    config = _told_of_types(config or TrainingConfig(encoder=""), options)
    config = config if config.encoder else config.for_language(options.language)
    files, dev_files = corpus_files(corpus), corpus_files(dev)
    if folder.exists() and not folder.is_dir():
        raise BondnerError(f"{folder} is a file; a run needs a folder")
    _check_device(device)
    steps = _Run(folder, options, corpus_files(gold), force)
    steps.guard([*corpus, *dev, *gold, *knowledge_files(options)])
    with alone(folder / ".lock", f"another run is writing in {folder}; choose another folder"):
        stamps = Stamps(steps.state)
        steps.label(files, reading, guesser or GuesserOptions(device=device), stamps)
        steps.train(config, dev_files, for_labels(reading), device, stamps)
        write_report(steps.labels, steps.report, model=steps.model)
    log.info("The tagger is in %s, and the report in %s.", steps.model, steps.report)
    return steps.model


class _Run:
    def __init__(
        self, folder: Path, options: LabelOptions, gold: list[StrPath], force: bool
    ) -> None:
        self._folder, self._options, self._gold, self._force = folder, options, gold, force
        self.labels, self.model = folder / "labels.jsonl", folder / "model"
        self.report, self.state = folder / "report.html", folder / "run.json"

    def guard(self, inputs: list[StrPath]) -> None:
        keep_out_of_corpus(self._folder, inputs)
        guard_output(self.labels, Content.LABELS, inputs)
        guard_output(self.report, Content.PAGE, inputs)
        guard_output(self.state, Content.RUN_STATE, inputs)
        guard_model_folder(self.model, inputs, force=True)

    def label(
        self,
        files: list[StrPath],
        reading: ReadOptions | None,
        guesser: GuesserOptions,
        stamps: Stamps,
    ) -> None:
        options = self._options
        inputs = labelling_fingerprint(files, options, reading, guesser, self._gold)
        guesser = dataclasses.replace(guesser, guesser=guesser.guesser or "auto")
        if not self.labels.exists() or stamps["labels"] != inputs:
            guard_model_folder(self.model, (), force=self._force)
            stamps["labels"] = None
            label(files, self.labels, options, reading=reading, guesser=guesser, gold=self._gold)
            stamps["labels"] = inputs
        elif stamps["cache"] != cache_fingerprint(options):
            log.info("The Wikidata cache has changed; labelling again.")
            with replacing(self.labels) as fresh:
                label(
                    files,
                    Output(fresh, "jsonl"),
                    options,
                    reading=reading,
                    guesser=guesser,
                    gold=self._gold,
                )
                if not filecmp.cmp(fresh, self.labels, shallow=False):
                    guard_model_folder(self.model, (), force=self._force)
        else:
            log.info("The labels are up to date.")
        stamps["cache"] = cache_fingerprint(options)

    def train(
        self,
        config: TrainingConfig,
        dev: list[StrPath],
        reading: ReadOptions | None,
        device: str,
        stamps: Stamps,
    ) -> None:
        inputs = fingerprint([self.labels, *dev, *self._gold], config)
        if is_finished(self.model) and stamps["model"] == inputs:
            log.info("The model is up to date.")
            return
        resume = stamps["training"] == inputs
        guard_model_folder(self.model, (), force=self._force or resume)
        if stamps["training"] and not resume:
            (self.model / CHECKPOINT_FILE).unlink(missing_ok=True)
        # While an older model is still in the folder, resuming would take it for this one.
        stamps["training"] = inputs if resume or not is_finished(self.model) else None
        stamps["model"] = None
        train(
            self.labels,
            self.model,
            config,
            dev=dev,
            device=device,
            resume=resume,
            force=self._force,
            language=self._options.language,
            reading=reading,
            gold=self._gold,
        )
        stamps["model"] = inputs


def _check_device(name: str) -> None:
    """Labelling may take hours, so a wrong device must not show only after it."""
    from ner.pretrained import choose_device

    choose_device(name)


def _told_of_types(config: TrainingConfig, options: LabelOptions) -> TrainingConfig:
    """The type set knows whether an unknown name is an entity; the trainer could only guess."""
    if config.robust.exhaustive is not None:
        return config
    exhaustive = types_for(options.sources, options.types).exhaustive
    robust = msgspec.structs.replace(config.robust, exhaustive=exhaustive)
    return msgspec.structs.replace(config, robust=robust)
