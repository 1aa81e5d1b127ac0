"""Where a trained tagger and the gazetteers disagree: names to add, and names to block."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import tee

import ner
from corpora import (
    Content,
    Paths,
    ReadOptions,
    Sentence,
    Span,
    corpus_files,
    guard_output,
    path_list,
)
from corpora.formats import tsv_line
from corpora.io import StrPath, text_output
from corpora.runtime import log
from gazetteers.sources import OPEN
from gazetteers.store import BLOCK, MAX_NAME_CHARACTERS, name_key, tidy
from kbmatch import LabelOptions, Step
from pipelines.files import labels_in, passages_in
from pipelines.guessing import GuesserOptions, open_labeller
from pipelines.labelling import knowledge_files
from pipelines.reviewing.names import ranked_names

_CONFIDENT = 0.8
_CONSISTENT = 0.8
# A tagger that finds a type less often than this, against the labels, has not learnt it.
_LEARNT = 0.7
_EXAMPLE_MARGIN = 60


@dataclass(frozen=True)
class Suggestion:
    """`type` is O to block a name, or ? if open. `score` is the share of mentions that agree."""

    term: str
    type: str
    count: int
    score: float
    example: str
    why: str = "the tagger"


@dataclass
class _Evidence:
    term: str
    example: str
    mentions: int = 0
    is_undecided: bool = False
    types: set[str] = field(default_factory=set)
    votes: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))


def suggest(
    model: StrPath,
    corpus: Paths,
    output: StrPath | None = None,
    options: LabelOptions | None = None,
    *,
    limit: int = 200,
    device: str = "auto",
    reading: ReadOptions | None = None,
    guesser: GuesserOptions | None = None,
) -> list[Suggestion]:
    """Write a TSV, to be edited and passed back as a source: up to `limit` rows of each kind."""
    options, corpus = options or LabelOptions(), path_list(corpus)
    files = corpus_files(corpus)
    guard_output(output, Content.TERMS, [*corpus, *knowledge_files(options)])
    tagger = ner.Tagger.load(model, device)
    with open_labeller(options, guesser) as labeller:
        labelled, untagged = tee(labeller.label(passages_in(files, reading)))
        new, known = _gather(zip(labelled, tagger.tag(untagged), strict=True))
    additions = [s for s in _ranked(v for k, v in new.items() if k not in known) if s.type != BLOCK]
    blocks = [s for s in _ranked(known.values()) if s.type == BLOCK]
    shown = {name_key(row.term) for row in additions[:limit]}
    unsure = [_as_open(own) for key, own in new.items() if own.is_undecided and key not in shown]
    unsure.sort(key=lambda row: -row.count)
    return _written([*additions[:limit], *unsure[:limit], *blocks[:limit]], output)


def suggest_from_labels(
    labels: Paths,
    output: StrPath | None = None,
    *,
    limit: int = 200,
    reading: ReadOptions | None = None,
) -> list[Suggestion]:
    """Write the first rows of `review` as a TSV, to be edited and passed back as a source."""
    files = corpus_files(labels)
    guard_output(output, Content.TERMS, files)
    rows = []
    for name in ranked_names((sentence, None) for sentence in labels_in(files, reading))[:limit]:
        label, why, _ = name.proposal
        example = tidy("".join(name.contexts[0].words))
        share = name.share_for(label)
        rows.append(Suggestion(name.text, label or OPEN, name.count, share, example, why))
    return _written(rows, output)


def _written(rows: list[Suggestion], output: StrPath | None) -> list[Suggestion]:
    with text_output(output) as out:
        out.write(tsv_line(["term", "type", "count", "score", "example", "why"]))
        out.writelines(
            tsv_line([s.term, s.type, s.count, f"{s.score:.3f}", s.example, s.why]) for s in rows
        )
    return rows


def _as_open(name: _Evidence) -> Suggestion:
    label, votes = max(name.votes.items(), key=lambda pair: pair[1], default=(BLOCK, 0))
    why = f"undecided; the tagger leans to {label}" if votes else "undecided"
    return Suggestion(name.term[:MAX_NAME_CHARACTERS], OPEN, name.mentions, 0, name.example, why)


def _gather(
    pairs: Iterable[tuple[Sentence, Sentence]],
) -> tuple[dict[str, _Evidence], dict[str, _Evidence]]:
    """Count the tagger's votes on names that the labeller missed, and on those that it knew."""
    new: dict[str, _Evidence] = {}
    known: dict[str, _Evidence] = {}
    in_labels, in_tags = Counter[str](), Counter[str]()
    for labelled, tagged in pairs:
        in_labels.update(span.label for span in labelled.spans)
        in_tags.update(span.label for span in tagged.spans)
        for span in tagged.spans:
            if not any(own.start <= span.start and span.end <= own.end for own in labelled.spans):
                is_confident = (span.score or 0) >= _CONFIDENT
                _note(new, tagged, span).votes[span.label] += (span.score or 0) * is_confident
        for span in labelled.spans:
            if span.source not in (
                Step.RULE.value,
                Step.RECOGNISER.value,
                Step.DOCUMENT.value,
                Step.GUESSER.value,
            ):
                evidence = _note(known, labelled, span)
                evidence.votes[BLOCK] += not _overlaps(span, tagged)
                evidence.types.add(span.label)
        for doubt in labelled.undecided:
            unlabelled = Span(doubt.start, doubt.end, BLOCK)
            is_noted = any((s.start, s.end) == (doubt.start, doubt.end) for s in tagged.spans)
            evidence = _note(new, labelled, unlabelled, mentions=not is_noted)
            evidence.is_undecided = True
            evidence.votes[BLOCK] += not _overlaps(unlabelled, tagged)
    if unlearnt := {name for name in in_labels if in_tags[name] < _LEARNT * in_labels[name]}:
        log.warning(
            "The tagger has not learnt %s, so it cannot say which such names to block.",
            ", ".join(sorted(unlearnt)),
        )
    for evidence in known.values():
        if evidence.types & unlearnt:
            evidence.votes[BLOCK] = 0
    return new, known


def _overlaps(span: Span, sentence: Sentence) -> bool:
    return any(other.start < span.end and span.start < other.end for other in sentence.spans)


def _note(
    found: dict[str, _Evidence], sentence: Sentence, span: Span, mentions: int = 1
) -> _Evidence:
    term, (start, end) = tidy(sentence.text_of(span)), sentence.characters(span)
    example = sentence.text[max(0, start - _EXAMPLE_MARGIN) : end + _EXAMPLE_MARGIN]
    evidence = found.setdefault(name_key(term), _Evidence(term, example))
    evidence.mentions += mentions
    return evidence


def _ranked(names: Iterable[_Evidence]) -> Iterator[Suggestion]:
    ranked = []
    for name in names:
        label, votes = Counter(name.votes).most_common(1)[0]
        if votes >= _CONSISTENT * name.mentions and 0 < len(name.term) <= MAX_NAME_CHARACTERS:
            share = votes / name.mentions
            ranked.append((votes, Suggestion(name.term, label, name.mentions, share, name.example)))
    return (row for _, row in sorted(ranked, key=lambda pair: (-pair[0], pair[1].term)))
