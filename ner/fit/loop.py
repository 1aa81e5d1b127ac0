"""The one training loop, for every method and both stages."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
import torch
from msgspec.structs import asdict, replace
from torch import Tensor
from torch.nn.functional import one_hot

from corpora import BondnerError, Sentence, score
from corpora.runtime import log, progress
from ner.data.dataset import Words
from ner.data.moving import moved
from ner.data.windows import Padded
from ner.fit.checkpoint import Checkpoint
from ner.fit.estimate import estimate
from ner.fit.frozen import FrozenOutputs, is_worth_storing
from ner.fit.job import Job
from ner.fit.journal import Journal
from ner.fit.migrations import keeps_all_dropout, method_as_begun
from ner.fit.ranks import own_share, summed
from ner.fit.regularisers import update_average
from ner.fit.rounds import Round
from ner.fit.schedule import Phase, Stage
from ner.fit.signals import Agreement, has_drifted
from ner.fit.student import Student
from ner.methods.calibration import Calibration
from ner.methods.targets import Targets
from ner.model.encoder import torch_network
from ner.model.folder import CHECKPOINT_FILE, LOG_FILE
from ner.model.tagger import Tagger

_STEPS_BEFORE_ESTIMATE = 5
_DEV_CHECKS_A_STAGE = 4
_STEPS_UNREAD = 25
_STEPS_A_REPEAT = 5
# Saving takes at most this share of the time, so a small model is saved often.
_SAVING_SHARE = 0.02


class _Unread(NamedTuple):
    step: int
    stage: Stage
    loss: Tensor
    agreement: Tensor
    """By tag: the confidence and the number of the agreeing words, and the number of all."""


class Loop:
    def __init__(self, job: Job, state: Checkpoint) -> None:
        self._job = job
        self._state = state
        self.student = Student(job.config, job.data, job.accelerator, job.scale.batch)
        self.student.load(state.weights)
        if is_worth_storing(job, self.student.model) and not keeps_all_dropout(state):
            windows = [job.data.window(index) for index in range(len(job.data))]
            with self.student.autocast():
                FrozenOutputs(self.student.model, windows, job.vocabulary.pad_id)
        state.average = {n: w.to(job.accelerator.device) for n, w in state.average.items()}
        self.calibration = Calibration(len(job.data.tags))
        if state.calibration is not None:
            self.calibration.totals = state.calibration
        self._agreement = Agreement(job.data, state.agreement)
        self.method = method_as_begun(job.config, state)(job.config, job.data, self.calibration)
        self._leads = job.accelerator.is_main_process
        self._journal = Journal(job.folder / LOG_FILE if self._leads else None, state.events)
        if not state.events:
            self._journal.note("start", 0, planned=job.phases[-1].steps.stop)
        self._round = Round(job, ())
        self._unread: list[_Unread] = []
        self._first_step = state.taken
        self._clock = self._started = self._next_save = time.monotonic()

    def run(self, after_stage_one: Callable[[Checkpoint], None]) -> None:
        state, phases = self._state, self._job.phases
        self.student.new_optimiser(state.optimiser)
        with progress("Training", "steps", phases[-1].steps.stop) as advance:
            advance(shown := state.step)
            for phase in (phase for phase in phases if phase.steps.stop > state.step):
                self._enter(phase)
                while state.step < phase.steps.stop:
                    self._step(phase)
                    self._after_step(phase, after_stage_one)
                    advance(max(0, state.step - shown))
                    shown = max(shown, state.step)
        self._snapshot()
        self.student.load(state.best_weights)

    def _after_step(self, phase: Phase, after_stage_one: Callable[[Checkpoint], None]) -> None:
        is_last = self._state.step == phase.steps.stop
        is_dev_due = self._job.dev and self._is_dev_due(phase)
        patience = 1 if self._job.accelerator.device.type == "cpu" else _STEPS_UNREAD
        # After a third, the rate is still high, and `robust` has yet to discount any label.
        may_wait = phase.stage is Stage.DISTANT and self._state.step == len(phase.steps) // 3
        if is_last or is_dev_due or may_wait or len(self._unread) >= patience:
            self._read_results()
            if may_wait:
                self._wait_for_types()
            if is_dev_due:
                self._check_dev()
            if phase.stage is Stage.DISTANT and is_last:
                self._note_thresholds()
                self._warn_of_unlearnt_types()
                if self._leads:
                    after_stage_one(self._snapshot())
            self._save_if_due()
        self._estimate_time()

    def _wait_for_types(self) -> None:
        """Take the last few steps again, on new sentences, until the types are learnt."""
        state = self._state
        has_time = state.extra + _STEPS_A_REPEAT <= self._job.limits.repeats
        if has_time and self._agreement.mean < self.method.enough_agreement:
            if not state.extra:
                log.info("Some types are not yet learnt, so the first stage takes longer.")
            state.step -= _STEPS_A_REPEAT
            state.extra += _STEPS_A_REPEAT

    def _end_stage_two(self) -> None:
        state = self._state
        log.info("The tagger finds far more entities than were labelled, so self-training ends.")
        end = max(own.steps.stop for own in self._job.phases if own.stage is Stage.SELF_TRAINING)
        state.step, state.extra = end, state.taken - end
        is_scored = any(e["event"] == "dev" and e["step"] == state.taken for e in state.events)
        if self._job.dev and not is_scored:
            self._check_dev()

    def _enter(self, phase: Phase) -> None:
        state = self._state
        if phase.stage is Stage.SELF_TRAINING:
            self._round = Round(self._job, (step + state.extra for step in phase.steps))
            if state.step == phase.steps.start:
                self._open_round(phase)
        trusted = self._job.trusted
        if phase.stage is Stage.ALL_GOLD and state.step == phase.steps.start and trusted.scored:
            figures = replace(
                estimate(self._tagged(trusted.scored)), against=trusted.scored_against
            )
            self._journal.note("estimate", state.taken, **asdict(figures))
        if state.step == phase.cycle.start:
            self.student.new_optimiser()
            state.average = {}

    def _open_round(self, phase: Phase) -> None:
        job, state = self._job, self._state
        targets, tally = self._round.label(self.student, self.method)
        state.round_targets = (targets.distributions, targets.weights)
        self._journal.note("round", state.taken, round=phase.round, **tally._asdict())
        if job.limits.may_stop and phase.round > 1 and has_drifted(tally.found, tally.labelled):
            self._end_stage_two()
        elif job.config.stage2.reinitialise:
            self.student.reinitialise()

    def _step(self, phase: Phase) -> None:
        job, state = self._job, self._state
        config, device = job.config, job.accelerator.device
        # Seeding each step spares the checkpoint every generator's state.
        entropy = [config.seed, state.taken, job.accelerator.process_index]
        torch.manual_seed(int(np.random.SeedSequence(entropy).generate_state(1)[0]))
        regulariser = (config.stage1 if phase.stage is Stage.DISTANT else config.stage2).regulariser
        own, gold = (
            own_share(job.accelerator, part) for part in job.feed.at(phase.stage, state.taken)
        )
        agreement = torch.zeros(3, len(job.data.tags), device=device)
        loss = torch.zeros((), device=device)

        def targets_for(student: Tensor) -> Targets:
            parts = []
            if gold:
                # Gold has no scores, so its targets are its tags. A teacher's may have doubts.
                words = self._words(gold)
                ours, student = student[: len(words.tags)], student[len(words.tags) :]
                parts.append(self.method.from_labels(words, ours, 0).weighted(words.trust))
            if own:
                parts.append(distant_targets(student))
            return reduce(Targets.followed_by, parts)

        def distant_targets(student: Tensor) -> Targets:
            if phase.stage.is_gold:
                return self._reminders(own)
            if state.round_targets is not None:
                rows = self._round.rows_of(own)
                return Targets(*(moved(part[rows], device) for part in state.round_targets))
            words = self._words(own)
            agreement[:2] += Calibration.agreement(student, words.tags)
            agreement[2] += one_hot(words.tags, student.shape[1]).sum(dim=0)
            targets = self.method.from_labels(words, student, state.step / len(phase.steps))
            return targets.weighted(words.trust)

        if own or gold:
            # Dividing by the usual size, not this batch's, weighs long and short sentences alike.
            sentences = config.sentences_a_step * job.scale.batch
            usual_words = job.data.word_count / job.data.sentence_count * sentences
            batch = Padded.of(
                [job.data.window(index) for index in gold + own], job.vocabulary.pad_id
            )
            loss = self.student.gradients(
                batch, self.method, targets_for, regulariser, state.average, 1 / usual_words
            )
        self.student.update(state.step, phase)
        warm = min(int(config.optimiser.warmup * len(phase.cycle)), len(phase.steps) // 2)
        counts = phase.stage is Stage.DISTANT and state.step >= warm
        state.step += 1
        self._unread.append(_Unread(state.taken, phase.stage, loss, agreement * counts))
        if regulariser == "mean-teacher":
            done = state.step - phase.cycle.start
            update_average(state.average, self.student.model, config.consistency.decay, done)

    def _read_results(self) -> None:
        """Fetching a number waits for the GPU, so those of many steps are fetched at once."""
        unread, self._unread = self._unread, []
        losses = summed(self._job.accelerator, torch.stack([own.loss for own in unread])).tolist()
        agreements = summed(self._job.accelerator, torch.stack([own.agreement for own in unread]))
        for own, loss, agreement in zip(unread, losses, agreements, strict=True):
            if not math.isfinite(loss):
                raise BondnerError(
                    f"the loss is not finite at step {own.step}; the last good checkpoint stays "
                    f"in {self._job.folder}. Train again with a lower optimiser.learning_rate"
                )
            self.calibration.totals += agreement[:2]
            self._agreement.add(agreement[1:])
            self._journal.note("step", own.step, stage=int(own.stage), loss=round(loss, 5))

    def _words(self, windows: list[int]) -> Words:
        words, device = self._job.data.words(windows), self._job.accelerator.device
        return Words(**{name: moved(column, device) for name, column in vars(words).items()})

    def _reminders(self, windows: list[int]) -> Targets:
        """Beside gold, distant labels teach only the types that it hardly has."""
        job = self._job
        words, tags = self._words(windows), job.data.tags.tags
        is_scarce = moved(
            torch.tensor([tag[2:] in job.feed.scarce for tag in tags]), words.tags.device
        )
        return Targets.hard(words.tags, len(tags)).weighted(words.trust * is_scarce[words.tags])

    def _note_thresholds(self) -> None:
        values = (round(value, 4) for value in self.calibration.thresholds.tolist())
        thresholds = dict(zip(self._job.data.tags.tags, values, strict=True))
        self._journal.note("thresholds", self._state.taken, thresholds=thresholds)

    def _warn_of_unlearnt_types(self) -> None:
        _, agreeing = self.calibration.totals
        by_type = agreeing[1:].view(-1, 2).sum(dim=1)
        counts = zip(self._job.data.tags.types, by_type, strict=True)
        unlearnt = [name for name, count in counts if not count]
        if unlearnt and not self._job.data.has_gold:
            log.warning(
                "Stage I learnt nothing of %s. Give each more to learn from: a fuller description, "
                "examples, a term list, more text that mentions it, or a few gold sentences.",
                ", ".join(unlearnt),
            )

    def _is_dev_due(self, phase: Phase) -> bool:
        """Spread a few checks over each stage, back from its end; in Stage II, after rounds."""
        steps_left = phase.steps.stop - self._state.step
        rounds = max(own.round for own in self._job.phases)
        if phase.stage is not Stage.SELF_TRAINING:
            return steps_left % math.ceil(len(phase.steps) / _DEV_CHECKS_A_STAGE) == 0
        spacing = math.ceil(rounds / _DEV_CHECKS_A_STAGE)
        return steps_left == 0 and (rounds - phase.round) % spacing == 0

    def _tagged(self, gold: Sequence[Sentence]) -> Iterator[tuple[Sentence, Sentence]]:
        job = self._job
        network = torch_network(self.student.model)
        tagger = Tagger(network, job.vocabulary.cutter(), job.data.tags, job.vocabulary.pad_id)
        return zip(gold, tagger.tag(gold), strict=True)

    def _check_dev(self) -> None:
        job, state = self._job, self._state
        self._snapshot()
        scores = score(self._tagged(job.dev))
        self._clock = time.monotonic()
        figures = {name: round(getattr(scores, name), 4) for name in ("precision", "recall", "f1")}
        self._journal.note("dev", state.taken, **figures)
        log.info("Step %d: dev F1 %.1f", state.taken, 100 * scores.f1)
        if job.config.keep == "best" and scores.f1 >= state.best_f1:
            state.best_f1 = scores.f1
            state.best_weights = {n: w.cpu().clone() for n, w in self.student.weights.items()}

    def _snapshot(self) -> Checkpoint:
        state, now = self._state, time.monotonic()
        state.seconds, self._clock = state.seconds + now - self._clock, now
        state.weights = self.student.weights
        state.optimiser = self.student.optimiser_state
        state.calibration = self.calibration.totals
        state.agreement = self._agreement.counts
        return state

    def _save_if_due(self) -> None:
        start = time.monotonic()
        if self._leads and start >= self._next_save:
            state = self._snapshot()
            if all(weight.isfinite().all() for weight in state.weights.values()):
                state.save(self._job.folder / CHECKPOINT_FILE)
            self._next_save = start + (time.monotonic() - start) / _SAVING_SHARE

    def _estimate_time(self) -> None:
        done = self._state.taken - self._first_step
        if done == _STEPS_BEFORE_ESTIMATE:
            first_stage = self._job.phases[0].steps.stop
            left = range(self._state.step, self._job.phases[-1].steps.stop)
            # In Stage II the teacher's pass adds about a third.
            cost = sum(1 if step < first_stage else 4 / 3 for step in left)
            minutes = cost * (time.monotonic() - self._started) / done / 60
            log.info("About %d min to go on %s.", max(1, minutes), self._job.accelerator.device)
