"""Labels for a sample of the corpus, kept up with the files: first a few sentences, then more."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from typing import NamedTuple, TypeVar

from corpora import BondnerError, Document, Passage, Sentence, corpus_files
from corpora.text import segment
from gazetteers import TypeSet
from kbmatch import Evidence, EvidenceSource
from kbmatch.model import Decoded
from pipelines.choosing import stable_sample
from pipelines.files import open_corpus, passages_of
from pipelines.gold import Gold
from pipelines.guessing import GuesserOptions, open_labeller
from pipelines.studio.project import GOLD_FILE, Project, has_content
from pipelines.studio.warm import WarmModels

T = TypeVar("T")

PREVIEW_SENTENCES = 50
_FIRST_SENTENCES, _GROWTH, _SENTENCES_READ = 8, 4, 100_000
_QUICK_QUESTIONS = 32
_SECONDS_BETWEEN_LOOKS = 0.05
# Someone who has just typed will type again, and would have to wait for the batch under way.
_SECONDS_OF_QUIET = 2


class Draft(NamedTuple):
    """`stamp` is that of the files that it was made from."""

    stamp: str
    types: TypeSet
    sentences: list[Decoded]
    has_guesses: bool


class _OutdatedError(Exception):
    """The files have changed, or the studio is closing."""


class _TooSlowError(Exception):
    """The models would be asked too much for an answer at once."""


class Drafter:
    """A typed sentence goes before the preview, and that before the rest of the sample.

    Each has a thread, which waits at its next checkpoint while a more urgent one is at work.
    """

    def __init__(self, project: Project, is_training: Callable[[], bool]) -> None:
        self.sample: list[Sentence] = []
        self.draft: Draft | None = None
        self.widest: Draft | None = None
        """The largest draft for these types, from which names and sentences are offered."""
        self.activity, self.error, self.questions = "Reading the corpus", "", 0
        self._project, self._is_training, self._models = project, is_training, WarmModels()
        self._stamp, self._previewed, self._urgent_jobs = project.stamp(), "", 0
        self._last_answer = 0.0
        self._closing, self._has_started = threading.Event(), threading.Event()
        self._urgent = ThreadPoolExecutor(1)
        for work in (self._keep_preview, self._keep_sample):
            threading.Thread(target=work, daemon=True).start()

    def close(self) -> None:
        self._closing.set()
        self._urgent.shutdown(wait=False, cancel_futures=True)

    def notice_edits(self) -> None:
        self._stamp = self._project.stamp()

    @property
    def is_busy(self) -> bool:
        return not self.error and (bool(self.activity) or self._previewed != self._stamp)

    def urgently(self, job: Callable[[], T]) -> T:
        def counted() -> T:
            self._has_started.wait()
            self._urgent_jobs += 1
            try:
                return job()
            finally:
                self._last_answer = time.monotonic()
                self._urgent_jobs -= 1

        return self._urgent.submit(counted).result()

    def typed(self, text: str) -> list[Decoded]:
        return self.urgently(lambda: self._label([Document(text)], lambda _: None).sentences)

    def _keep_preview(self) -> None:
        while not self._closing.wait(_SECONDS_BETWEEN_LOOKS):
            if (stamp := self._stamp) != self._previewed:
                self.error = ""
                with self._reporting():
                    self.sample = self.sample or self._read()
                    self.activity = (
                        f"Labelling {min(PREVIEW_SENTENCES, len(self.sample))} sentences"
                    )
                    self._preview(self._checkpoint(stamp, lambda: self._urgent_jobs > 0))
                self._has_started.set()
                self._previewed, self._last_answer = stamp, time.monotonic()

    def _preview(self, checkpoint: Callable[[int], None]) -> None:
        """If the models have much to answer, show first what the other sources find."""
        some, asked = self.sample[:PREVIEW_SENTENCES], self.questions

        def impatient(questions: int) -> None:
            if self.questions - asked + questions > _QUICK_QUESTIONS:
                raise _TooSlowError
            checkpoint(questions)

        if self._models.are_loaded or self._local_guesser().guesser == "off":
            with suppress(_TooSlowError):
                self._publish(self._label(some, impatient))
                return
        self._publish(rough := self._label(some, checkpoint, GuesserOptions("off")))
        self._has_started.set()
        self.activity = "Asking the models" if self._models.are_loaded else "Loading the models"
        first = self._label(some[:_FIRST_SENTENCES], checkpoint).sentences
        self._publish(rough._replace(sentences=first + rough.sentences[len(first) :]))
        self.activity = "Asking the models"
        self._publish(self._label(some, checkpoint))

    def _keep_sample(self) -> None:
        while not self._closing.wait(_SECONDS_BETWEEN_LOOKS):
            draft, stamp = self.draft, self._stamp
            if not draft or self.error or not draft.stamp == stamp == self._previewed:
                continue
            if (size := min(_GROWTH * len(draft.sentences), len(self.sample))) == len(
                draft.sentences
            ):
                self.activity = ""
                continue
            self.activity = f"Labelling {size:,} sentences"
            checkpoint = self._checkpoint(stamp, self._is_wanted_elsewhere)
            with self._reporting():
                checkpoint(0)
                larger = self._label(self.sample[:size], checkpoint)
                checkpoint(0)
                self._publish(larger)

    def _is_wanted_elsewhere(self) -> bool:
        is_recent = time.monotonic() - self._last_answer < _SECONDS_OF_QUIET
        return is_recent or self._urgent_jobs > 0 or self._is_training()

    def _publish(self, draft: Draft) -> None:
        old = self.widest
        if not old or old.types != draft.types or len(old.sentences) <= len(draft.sentences):
            self.widest = draft
        self.draft = draft

    def _checkpoint(self, stamp: str, must_wait: Callable[[], bool]) -> Callable[[int], None]:
        def checkpoint(questions: int) -> None:
            while must_wait() and stamp == self._stamp and not self._closing.is_set():
                time.sleep(_SECONDS_BETWEEN_LOOKS)
            if stamp != self._stamp or self._closing.is_set():
                raise _OutdatedError
            self.questions += questions

        return checkpoint

    def _read(self) -> list[Sentence]:
        project = self._project
        passages = passages_of(open_corpus(corpus_files(project.corpus), project.reading))
        sentences = islice(segment(passages, project.options.language), _SENTENCES_READ)
        if not (sample := list(stable_sample(filter(lambda s: s.line, sentences), 0).values())):
            raise BondnerError("the corpus has no text")
        return sample

    def _label(
        self,
        passages: Sequence[Passage],
        checkpoint: Callable[[int], None],
        guesser: GuesserOptions | None = None,
    ) -> Draft:
        project, stamp = self._project, self._project.stamp()
        options = replace(project.label_options(), extra_sources=[_Checkpoints(checkpoint)])
        gold = Gold.read([file for file in [project.folder / GOLD_FILE] if has_content(file)])
        chosen, load = guesser or self._local_guesser(), self._models.loader(checkpoint)
        with open_labeller(options, chosen, gold, project.device, load_models=load) as labeller:
            return Draft(stamp, labeller.types, list(labeller.decode(passages)), guesser is None)

    def _local_guesser(self) -> GuesserOptions:
        """A teacher is paid for each type set anew, so only a run asks it."""
        guesser = self._project.guesser
        return GuesserOptions() if guesser.is_endpoint else replace(guesser, answers=())

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except _OutdatedError:
            pass
        except Exception as error:  # A thread that died would leave the page waiting for ever.
            self.error = str(error) if isinstance(error, BondnerError) else repr(error)


class _Checkpoints(EvidenceSource):
    def __init__(self, checkpoint: Callable[[int], None]) -> None:
        self._checkpoint = checkpoint

    def find(self, sentence: Sentence) -> list[Evidence]:
        self._checkpoint(0)
        return []
