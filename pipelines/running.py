"""The whole pipeline in one folder. A rerun skips what is finished and unchanged."""

import hashlib
import json
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import msgspec

from corpora import BondnerError, Paths, ReadOptions, corpus_files
from corpora.io import STANDARD_INPUT, StrPath, refuse_overwriting, text_output
from corpora.runtime import log
from gazetteers import types_for
from kbmatch import LabelOptions
from ner import TrainingConfig
from ner.model import CHECKPOINT_FILE, is_finished, refuse_overwriting_model
from pipelines.labelling import label, sources_of
from pipelines.report.page import write_report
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
) -> Path:
    """Write `labels.jsonl`, `model/` and `report.html` in `output`, and give the model's folder."""
    options, folder = options or LabelOptions(), Path(output)
    config = _told_of_types(config or TrainingConfig(), options)
    labels, model, report = folder / "labels.jsonl", folder / "model", folder / "report.html"
    files = _inputs(corpus, folder)
    dev_files = corpus_files(dev) if dev else []
    for target in (labels, report):
        refuse_overwriting(target, [*files, *dev_files])
    stamps = _Stamps(folder / "run.json")

    labelling = _fingerprint(files, _label_settings(options), reading)
    if labels.exists() and stamps.get("labels") == labelling:
        log.info("The labels are up to date.")
    else:
        refuse_overwriting_model(model, force)
        stamps.set("labels", None)
        label(files, labels, options, reading=reading)
        stamps.set("labels", labelling)

    training = _fingerprint([labels, *dev_files], config)
    if is_finished(model) and stamps.get("model") == training:
        log.info("The model is up to date.")
    else:
        resume = stamps.get("training") == training
        refuse_overwriting_model(model, force or resume)
        if not resume:
            (model / CHECKPOINT_FILE).unlink(missing_ok=True)
        # While an older model is still in the folder, resuming would take it for this one.
        stamps.set("training", training if resume or not is_finished(model) else None)
        stamps.set("model", None)
        language = options.language
        train(
            labels,
            model,
            config,
            dev=dev,
            device=device,
            resume=resume,
            force=force,
            language=language,
        )
        stamps.set("model", training)

    write_report(labels, report, model=model)
    log.info("The tagger is in %s, and the report in %s.", model, report)
    return model


class _Stamps:
    """The fingerprint of what each step last ran on."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            self._values = msgspec.json.decode(path.read_bytes(), type=dict[str, str | None])
        except (FileNotFoundError, msgspec.MsgspecError):
            self._values = {}

    def get(self, step: str) -> str | None:
        return self._values.get(step)

    def set(self, step: str, fingerprint: str | None) -> None:
        if self.get(step) != fingerprint:
            self._values[step] = fingerprint
            with text_output(self._path) as file:
                json.dump(self._values, file, indent=2)


def _inputs(corpus: Paths, folder: Path) -> list[StrPath]:
    if folder.exists() and not folder.is_dir():
        raise BondnerError(f"{folder} is a file; a run needs a folder")
    files = corpus_files(corpus)
    if any(Path(file).resolve().is_relative_to(folder.resolve() / "model") for file in files):
        raise BondnerError(f"the corpus includes the output {folder}; choose a folder outside it")
    return files


def _told_of_types(config: TrainingConfig, options: LabelOptions) -> TrainingConfig:
    """The type set knows whether an unknown name is an entity; the trainer could only guess."""
    if config.robust.exhaustive is not None:
        return config
    exhaustive = types_for(options.sources, options.types).exhaustive
    robust = msgspec.structs.replace(config.robust, exhaustive=exhaustive)
    return msgspec.structs.replace(config, robust=robust)


def _label_settings(options: LabelOptions) -> object:
    service = replace(options.wikidata, contact=None, cache=None)
    sources = [
        _fingerprint([spec.location], spec.type) if spec.kind == "terms" else spec.fingerprint()
        for spec in sources_of(options)
    ]
    types = options.types and msgspec.structs.replace(options.types, path=None)
    return replace(options, types=types, jobs=None, wikidata=service, sources=sources, undecided=())


def _fingerprint(files: Iterable[StrPath], *settings: object) -> str:
    digest = hashlib.sha256(repr(settings).encode())
    for path in files:
        # A pipe can be read only once, so it never counts as unchanged.
        if str(path) == STANDARD_INPUT or not Path(path).is_file():
            digest.update(os.urandom(16))
        else:
            with open(path, "rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
