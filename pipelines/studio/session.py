"""What the studio's page asks for and does, apart from HTTP."""

import hashlib
from collections import Counter, defaultdict
from functools import partial
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

import ner
from corpora import BondnerError, Sentence, Span, text_key
from gazetteers import NAME_KINDS, type_name_fault
from kbmatch.model import Decision, Decoded
from ner.model import Estimate
from pipelines.choosing import most_instructive
from pipelines.comparing import HELD_OUT_FILE, Comparison, compared, held_out
from pipelines.files import labels_in
from pipelines.names import Pair, ranked_names
from pipelines.reviewing.decisions import Decisions
from pipelines.reviewing.session import ReviewSession, Undo
from pipelines.studio.corrections import Corrections
from pipelines.studio.drafts import PREVIEW_SENTENCES, Draft, Drafter
from pipelines.studio.project import (
    DECISIONS_FILE,
    TYPES_FILE,
    Project,
    as_typed,
    content_of,
    has_content,
)
from pipelines.studio.runs import Runs
from pipelines.studio.type_file import TypeFile
from values import VALUE_KINDS

_COMMONEST_SPANS, _SENTENCES_OFFERED, _SENTENCES_COMPARED = 12, 10, 100
_LONGEST_TYPED = 2_000


class Nothing(Struct):
    pass


class Typed(Struct):
    text: str


class Offer(Struct):
    """`skipped` are the texts of sentences that the page has passed over."""

    skipped: list[str] = []


class Correction(Struct):
    """Each span is its first token, the one after its last, and its type."""

    text: str
    tokens: tuple[str, ...]
    starts: tuple[int, ...]
    spans: list[tuple[int, int, str]]


class TwoRuns(Struct):
    first: int
    second: int


class StudioSession:
    def __init__(self, project: Project) -> None:
        self._project, folder = project, project.folder
        self.types, self.runs = TypeFile(folder / TYPES_FILE), Runs(project)
        self.names, self._corrections = (
            ReviewSession(Decisions(folder / DECISIONS_FILE)),
            Corrections(folder),
        )
        self._drafter = Drafter(project, lambda: self.runs.is_training)
        self._tagger: tuple[int, ner.Tagger] | None = None

    def close(self) -> None:
        self._drafter.close()
        self.runs.stop()

    def state(self, _: Nothing) -> dict[str, Any]:
        """The page asks for this again and again, so it also notices edits by hand."""
        drafter, draft = self._drafter, self._drafter.draft
        drafter.notice_edits()
        try:
            types, (gold, held), fault = self.types.shown(), self._corrections.keys(), drafter.error
        except BondnerError as error:
            types, gold, held, fault = None, set(), set(), str(error)
        folder = self._project.folder
        return {
            "types": types,
            "kinds": [*NAME_KINDS, *VALUE_KINDS, "none"],
            "fault": fault,
            "activity": (drafter.activity or "Labelling") if drafter.is_busy else "",
            "questions": drafter.questions,
            "draft": draft and f"{draft.stamp} {id(draft)}",
            "is_current": bool(draft and draft.stamp == self._project.stamp()),
            "corrections": [len(gold), len(held)],
            "command": as_typed(self._project.command("label", folder, folder / "labels.jsonl")),
            "runs": [self.runs.shown(number) for number in self.runs.numbers()],
            "continuable": self.runs.continuable(),
        }

    def preview(self, _: Nothing) -> dict[str, Any]:
        draft = self._ready(self._drafter.draft)
        mentions, reasons = defaultdict[str, Counter[str]](Counter), {}
        for sentence, _pos, decisions in draft.sentences:
            for decision in (decision for decision in decisions if decision.label):
                text = sentence.words(decision.start, decision.end)
                mentions[decision.types[0]][text] += 1
                reasons[decision.types[0], text] = _why(decision)
        summaries = {
            name: {
                "count": mentions[name].total(),
                "commonest": [
                    (t, n, reasons[name, t])
                    for t, n in mentions[name].most_common(_COMMONEST_SPANS)
                ],
                "kinds": kind.kinds,
                "patterns": kind.patterns,
            }
            for name, kind in draft.types.types.items()
        }
        shown = list(map(_shown, draft.sentences[:PREVIEW_SENTENCES]))
        return {
            "types": summaries,
            "sentences": shown,
            "size": len(draft.sentences),
            "has_guesses": draft.has_guesses,
        }

    def typed(self, typed: Typed) -> list[dict[str, Any]]:
        if len(typed.text) > _LONGEST_TYPED:
            raise BondnerError(f"type at most {_LONGEST_TYPED:,} characters")
        return list(map(_shown, self._drafter.typed(typed.text)))

    def rank_names(self, _: Nothing) -> dict[str, int]:
        draft = self._ready(self._drafter.widest)
        pairs = [(sentence, None) for sentence in self._labelled(draft)]
        self.names.show(self._drafter.urgently(lambda: ranked_names(pairs)), draft.types.types)
        return {"size": len(pairs)}

    def offer(self, offer: Offer) -> dict[str, Any]:
        """Where a teacher disagrees with the other sources, those sentences come first."""
        draft, done = self._ready(self._drafter.widest), set().union(*self._corrections.keys())
        labelled, taught = self._labelled(draft), self._taught()
        pairs: list[Pair] = [
            (s, taught.get(s.tokens))
            for s in labelled
            if text_key(s) not in done and s.text not in offer.skipped
        ]
        disputed = [pair for pair in pairs if pair[1] and _extents(pair[0]) != _extents(pair[1])]
        corrected = [(sentence, None) for sentence in labelled if text_key(sentence) in done]
        chosen = list(most_instructive(disputed or pairs, _SENTENCES_OFFERED, corrected))
        drafts = [teachers or ours for ours, teachers in chosen]
        origin = "The teacher disagrees with the other sources here." if disputed else ""
        if not disputed and (last := self.runs.finished()[-1:]):
            drafts = self._drafter.urgently(lambda: list(self._tagger_of(*last).tag(drafts)))
            origin = f"These are the labels of run {last[0]}."
        shown = [
            _sentence(one, [(s.start, s.end, s.label, "") for s in one.spans]) for one in drafts
        ]
        return {"sentences": shown, "types": list(draft.types.types), "origin": origin}

    def correct(self, correction: Correction) -> dict[str, str]:
        spans, end = tuple(Span(*span) for span in sorted(correction.spans)), 0
        for span in spans:
            if not end <= span.start < span.end <= len(correction.tokens) or type_name_fault(
                span.label
            ):
                raise BondnerError("its spans do not fit the sentence")
            end = span.end
        sentence = Sentence(correction.text, correction.tokens, correction.starts, spans)
        number = sum(map(len, self._corrections.keys()))
        language = self._project.options.language
        return {"change": self._corrections.save(replace(sentence, doc=number, language=language))}

    def uncorrect(self, undo: Undo) -> None:
        self._corrections.undo(undo.change)

    def score_runs(self, _: Nothing) -> None:
        """Score each finished run on today's held-out corrections, unless that is done."""
        file = self._project.folder / HELD_OUT_FILE
        stamp = hashlib.sha256(content_of(file)).hexdigest()
        for number in self.runs.finished() if has_content(file) else ():
            if (record := self.runs.record(number)).scored_on != stamp:
                truth = held_out([file], [self.runs.folder(number)])
                record.score = (
                    self._drafter.urgently(partial(self._score, number, truth)) if truth else None
                )
                record.scored_on = stamp
                self.runs.save(number, record)

    def compare(self, two: TwoRuns) -> Comparison:
        folders, file = (
            [self.runs.folder(n) for n in (two.first, two.second)],
            self._project.folder / HELD_OUT_FILE,
        )
        truth = held_out([file] * has_content(file), folders)
        models, some = (
            [folder / "model" for folder in folders],
            self._drafter.sample[:_SENTENCES_COMPARED],
        )
        return self._drafter.urgently(lambda: compared(models, truth, some, self._project.device))

    def _score(self, number: int, truth: list[Sentence]) -> Estimate:
        return ner.estimate(zip(truth, self._tagger_of(number).tag(truth), strict=True))

    def _tagger_of(self, number: int) -> "ner.Tagger":
        if not self._tagger or self._tagger[0] != number:
            self._tagger = number, ner.Tagger.load(self.runs.folder(number), self._project.device)
        return self._tagger[1]

    def _ready(self, draft: Draft | None) -> Draft:
        if not draft:
            raise BondnerError(self._drafter.error or "the first labels are not yet ready")
        return draft

    def _labelled(self, draft: Draft) -> list[Sentence]:
        first, *rest = (
            one.labelled(self._project.options.language, None) for one in draft.sentences
        )
        return [replace(first, type_set=draft.types.as_json()), *rest]

    def _taught(self) -> dict[tuple[str, ...], Sentence]:
        guesser = self._project.guesser
        files = (self.runs.folder(number) / "labels.jsonl" for number in self.runs.numbers())
        latest = [
            file for file in files if file.exists() and (guesser.is_endpoint or guesser.answers)
        ][-1:]
        return {s.tokens: s for s in labels_in(latest) if s.teacher}


def _extents(sentence: Sentence) -> list[tuple[int, int, str]]:
    return [(span.start, span.end, span.label) for span in sentence.spans]


def _why(decision: Decision) -> str:
    score = f", score {decision.score:.2f}" if decision.score and decision.score < 1 else ""
    return f"{decision.why}, from {decision.evidence.source}{score}"


def _shown(decoded: Decoded) -> dict[str, Any]:
    spans = [(d.start, d.end, d.label, _why(d)) for d in decoded.decisions if d.label]
    return _sentence(decoded.sentence, spans)


def _sentence(sentence: Sentence, spans: list[tuple[int, int, str, str]]) -> dict[str, Any]:
    """A browser counts characters otherwise, so it is given the space after each token."""
    ends = [
        start + len(token) for start, token in zip(sentence.starts, sentence.tokens, strict=True)
    ]
    gaps = [
        sentence.text[a:b]
        for a, b in zip(ends, [*sentence.starts[1:], len(sentence.text)], strict=True)
    ]
    return {
        "text": sentence.text,
        "tokens": sentence.tokens,
        "starts": sentence.starts,
        "gaps": gaps,
        "spans": spans,
    }
