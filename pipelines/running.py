"""The whole pipeline in one folder. A rerun skips what is finished and unchanged."""

import filecmp
from dataclasses import dataclass
from pathlib import Path

from corpora import BondnerError, Paths, ReadOptions, corpus_files, path_list
from corpora.io import StrPath
from corpora.outputs import check_output, locked, receipt_for, refuse_replacing_input, writing
from corpora.runtime import log
from gazetteers.sources import check_language
from kbmatch import LabelOptions
from ner import TrainingConfig
from ner.model import CHECKPOINT_FILE, check_model_folder, hub_offline, is_finished
from pipelines import migrations
from pipelines.files import Output, for_labels, labels_in, open_corpus
from pipelines.gold import Gold
from pipelines.guessing import GuesserOptions
from pipelines.labelling import knowledge_files, label_corpus
from pipelines.readiness import check_labels
from pipelines.report.page import report_page
from pipelines.stamps import (
    FORMAT_VERSION,
    Stamps,
    cache_fingerprint,
    labelling_fingerprint,
    training_fingerprint,
)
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
    allow_empty_types: bool = False,
) -> Path:
    """Label, train and report in one folder, and give the model's. A rerun skips what is done.

    Args:
        corpus: Files or folders of text; `-` is standard input.
        output: The folder for `labels.jsonl`, `model/` and `report.html`.
        options: The types and sources.
        config: The settings of training.
        dev: Gold labels, by which the best checkpoint is kept.
        device: Where the models run: auto, cpu, cuda, cuda:N or mps.
        force: Replace a finished model, or a file that was edited.
        reading: How to read the input.
        guesser: The local models, and a teacher if there is one.
        gold: Files of corrected sentences, which are trusted whole.
        allow_empty_types: Train even if one of your types has no label.
    """
    options, folder = options or LabelOptions(), Path(output)
    check_language(options.language)
    if folder.exists() and not folder.is_dir():
        raise BondnerError(f"{folder} is a file; a run needs a folder")
    job = _Run(
        folder=folder,
        corpus=path_list(corpus),
        files=corpus_files(corpus),
        dev=corpus_files(dev or []),
        gold=corpus_files(gold or []),
        options=options,
        config=(config or TrainingConfig()).checked().for_language(options.language),
        guesser=guesser or GuesserOptions(),
        reading=reading,
        device=device,
        force=force,
        # Nobody expects every type of a preset in one corpus.
        may_lack_types=allow_empty_types or not options.types or options.types.is_preset,
    )
    with locked(folder, is_folder=True), hub_offline(options.wikidata.offline):
        stamps = job.read_stamps()
        job.label(stamps)
        if job.train(stamps) or not job.report.exists():
            with writing(job.report, "report", job.inputs, force=force) as staged:
                Path(staged or "").write_text(report_page(job.labels, model=job.model), "utf-8")
    log.info("The tagger is in %s, and the report in %s.", job.model, job.report)
    return job.model


@dataclass(frozen=True, kw_only=True)
class _Run:
    folder: Path
    corpus: list[StrPath]
    files: list[StrPath]
    dev: list[StrPath]
    gold: list[StrPath]
    options: LabelOptions
    config: TrainingConfig
    guesser: GuesserOptions
    reading: ReadOptions | None
    device: str
    force: bool
    may_lack_types: bool

    @property
    def labels(self) -> Path:
        return self.folder / "labels.jsonl"

    @property
    def model(self) -> Path:
        return self.folder / "model"

    @property
    def report(self) -> Path:
        return self.folder / "report.html"

    @property
    def state(self) -> Path:
        return self.folder / "run.json"

    @property
    def inputs(self) -> list[StrPath]:
        sources = knowledge_files(self.options, self.guesser)
        return [*self.corpus, *self.files, *self.dev, *self.gold, *sources]

    def read_stamps(self) -> Stamps:
        for path in (self.labels, self.state):
            refuse_replacing_input(path, self.inputs)
        stamps = Stamps.read(self.state)
        if stamps.format_version == FORMAT_VERSION:
            return stamps
        labelling = self.files, self.options, self.reading, self.guesser, self.gold
        trained_on = [self.labels, *self.dev, *self.gold]
        format_1 = (
            migrations.format_1_labelling(*labelling),
            migrations.format_1_training(trained_on, self.config, self.options),
        )
        current = labelling_fingerprint(*labelling), self._training_fingerprint()
        stamps = migrations.upgraded_stamps(
            stamps, self.labels, self.options, format_1=format_1, current=current
        )
        if self.force:
            stamps.missing = ["a record of the sources used"]
        return stamps

    def label(self, stamps: Stamps) -> None:
        wanted = labelling_fingerprint(
            self.files, self.options, self.reading, self.guesser, self.gold
        )
        if stamps.labels != wanted or not self.labels.exists():
            check_output(self.labels, "run", self.inputs, force=self.force)
            self._check_outputs(self.force)
        elif not receipt_for(self.labels):
            log.warning("Keeping %s as you edited it.", self.labels)
            return
        elif stamps.missing:
            log.info("The labels lack %s; labelling again.", ", ".join(stamps.missing))
        elif not all(source.identity for source in self.options.extra_sources):
            log.info("A source has no identity, and may have changed; labelling again.")
        elif stamps.cache != cache_fingerprint(self.options):
            log.info("The Wikidata cache has changed; labelling again.")
        else:
            log.info("The labels are up to date.")
            return
        records = open_corpus(self.files, self.reading)
        gold = Gold.read(self.gold, for_labels(self.reading))
        self._check_training()
        with writing(self.labels, "run", self.inputs, force=self.force) as staged:
            fresh = Path(staged or "")
            summary = label_corpus(
                records,
                Output(fresh, "jsonl"),
                self.options,
                guesser=self.guesser,
                gold=gold,
                device=self.device,
            )
            if self.labels.exists() and filecmp.cmp(fresh, self.labels, shallow=False):
                fresh.unlink()
            else:
                check_model_folder(self.model, force=self.force)
                stamps.labels = None  # A kill must not leave new labels under the old stamp.
                stamps.save(self.state)
        stamps.labels, stamps.missing = wanted, sorted(summary.missing)
        stamps.cache = cache_fingerprint(self.options)
        stamps.save(self.state)

    def train(self, stamps: Stamps) -> bool:
        """Say whether there is a new model."""
        wanted = self._training_fingerprint()
        if is_finished(self.model) and stamps.model == wanted:
            log.info("The model is up to date.")
            stamps.save(self.state)
            return False
        resume = stamps.training == wanted
        gold = Gold.read(self.gold, for_labels(self.reading))
        in_gold = {span.label for part in gold for sentence in part for span in sentence.spans}
        check_labels(self.labels, in_gold, may_lack_types=self.may_lack_types or resume)
        self._check_outputs(self.force or (resume and is_finished(self.model)))
        if stamps.training and not resume:
            (self.model / CHECKPOINT_FILE).unlink(missing_ok=True)
        # While an older model is still in the folder, resuming would take it for this one.
        stamps.training = wanted if resume or not is_finished(self.model) else None
        stamps.model = None
        stamps.save(self.state)
        train(
            self.labels,
            self.model,
            self.config,
            dev=self.dev,
            device=self.device,
            resume=resume,
            force=self.force,
            reading=for_labels(self.reading),
            gold=self.gold,
        )
        stamps.model = wanted
        stamps.save(self.state)
        return True

    def _training_fingerprint(self) -> str:
        return training_fingerprint(self.labels, self.dev, self.gold, self.config)

    def _check_outputs(self, force: bool) -> None:
        check_output(self.report, "report", self.inputs, force=self.force)
        check_model_folder(self.model, self.inputs, force=force)

    def _check_training(self) -> None:
        """Labelling may take hours, so whatever would stop training must show before it."""
        list(labels_in(self.dev, for_labels(self.reading)))
        from ner.pretrained import check_encoder, choose_device

        choose_device(self.device)
        check_encoder(self.config)
