"""Which sentences the teacher gets: a few at random, and then in rounds those that teach most."""

import math
from collections.abc import Callable, Iterable, Iterator

from corpora import Sentence, text_key
from corpora.runtime import batched, log
from kbmatch.evidence import Parsed, SourceContext, Teacher
from pipelines.choosing import most_instructive, stable_sample
from pipelines.teaching.batch_files import AnswerFiles
from pipelines.teaching.endpoint import Answers, Endpoint
from pipelines.teaching.prompt import SENTENCES_A_REQUEST, Prompt, in_requests

_ROUNDS = 3
_POOL_TIMES_BUDGET = 2
_HELD_OUT_SHARE, _MOST_HELD_OUT, _ENOUGH_TO_HOLD_OUT = 0.15, 150, 100
_LOOKED_UP_AT_ONCE = 10_000

Draft = Callable[[], list[Sentence]]


class ChatTeacher(Teacher):
    """Stored answers are all used, and count towards the `budget` of sentences.

    With no `endpoint` nothing is sent, and `wanted` are the sentences to ask about next.
    """

    def __init__(
        self,
        context: SourceContext,
        prompt: Prompt,
        gold: Iterable[Sentence],
        *,
        budget: int = 0,
        endpoint: Endpoint | None = None,
        files: AnswerFiles | None = None,
    ) -> None:
        super().__init__()
        self.prompt, self.wanted = prompt, list[str]()
        self._missing, self._gold = context.missing, set(map(text_key, gold))
        self._budget, self._endpoint, self._files = budget, endpoint, files
        self._unasked: dict[str, Sentence] = {}
        self._count = 0

    def study(self, corpus: Iterable[Parsed]) -> None:
        """The pool is a sample of the corpus, and whatever has been answered."""

        def sentences() -> Iterator[Sentence]:
            all_of_them = (parsed.sentence for parsed in corpus)
            return (s for s in all_of_them if s.line and text_key(s) not in self._gold)

        answers = self._stored(lambda: (sentence.line for sentence in sentences()))
        planned = max(self._budget, len(answers)) if self._endpoint else self._budget + len(answers)
        sample = stable_sample(sentences(), _POOL_TIMES_BUDGET * planned)
        planned = min(planned, len(answers.keys() | sample))
        held = min(_MOST_HELD_OUT, int(_HELD_OUT_SHARE * planned))
        self.held_out = set(list(sample)[:held]) if planned >= _ENOUGH_TO_HOLD_OUT else set()
        self.pool = {*sample, *answers}
        self._unasked = {line: one for line, one in sample.items() if line not in answers}
        self._count = planned - len(answers)
        self.taught = {}
        self._keep(sentences(), answers)

    def teach(self, draft: Draft) -> None:
        if not self._endpoint:
            self.wanted = self._choose(self._count, draft)
        elif self._count and self._endpoint.is_offline:
            log.warning("Offline: the guesser's cache lacks %s sentences.", f"{self._count:,}")
            self._missing.add("some of the endpoint's answers")
        elif self._count:
            self._announce(self._endpoint)
            try:
                self._ask_in_rounds(self._endpoint, draft)
            finally:
                self._endpoint.report()

    def _stored(self, lines: Callable[[], Iterable[str]]) -> Answers:
        answers: Answers = {}
        for batch in batched(lines(), _LOOKED_UP_AT_ONCE) if self._endpoint else ():
            answers |= self._endpoint.known(batch) if self._endpoint else {}
        return answers | (self._files.known(lines()) if self._files else {})

    def _announce(self, endpoint: Endpoint) -> None:
        like_them = list(in_requests(list(self._unasked)[: self._count]))
        tokens = sum(map(self.prompt.tokens, like_them))
        log.warning(
            "Sending %s sentences to %s in %s requests, of about %s tokens in all.",
            *(f"{self._count:,}", endpoint.shown, f"{len(like_them):,}", f"{round(tokens, -2):,}"),
        )

    def _ask_in_rounds(self, endpoint: Endpoint, draft: Draft) -> None:
        left, requests = self._count, math.ceil(self._count / SENTENCES_A_REQUEST)
        size = SENTENCES_A_REQUEST * math.ceil(requests / _ROUNDS)
        while left:
            lines = self._choose(left if left == len(self._unasked) else min(size, left), draft)
            answers = endpoint.ask(lines)
            self._keep([self._unasked.pop(line) for line in lines], answers)
            left -= len(lines)
            if len(answers) < len(lines):
                self._missing.add("some of the endpoint's answers")

    def _choose(self, count: int, draft: Draft) -> list[str]:
        if count == len(self._unasked):
            return list(self._unasked)
        lines = [line for line in self._unasked if line in self.held_out][:count]
        if len(lines) == count:
            return lines
        drafted = {sentence.line: sentence for sentence in draft()}
        open_ones = [(drafted[line], None) for line in self._unasked if line not in self.held_out]
        done = [(drafted[line], None) for line in self.taught if line not in self.held_out]
        return lines + [s.line for s, _ in most_instructive(open_ones, count - len(lines), done)]

    def _keep(self, sentences: Iterable[Sentence], answers: Answers) -> None:
        self.keep(sentences, {line: one for line, one in answers.items() if one is not None})
