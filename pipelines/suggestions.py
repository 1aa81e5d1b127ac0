"""Where a trained tagger and the gazetteers disagree: names to add, and names to block."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import tee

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
from gazetteers.store import BLOCK, MAX_NAME_CHARACTERS, name_key, tidy
from kbmatch import LabelOptions, Step
from ner import Tagger
from pipelines.files import passages_in
from pipelines.guessing import GuesserOptions, open_labeller
from pipelines.labelling import knowledge_files

_CONFIDENT = 0.8
_CONSISTENT = 0.8
# A tagger that finds a type less often than this, against the labels, has not learnt it.
_LEARNT = 0.7
_EXAMPLE_MARGIN = 60


@dataclass(frozen=True)
class Suggestion:
    """`type` is O for a name to block. `score` is the share of its mentions that bear this out."""

    term: str
    type: str
    count: int
    score: float
    example: str


@dataclass
class _Evidence:
    term: str
    example: str
    mentions: int = 0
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
    tagger = Tagger.load(model, device)
    with open_labeller(options, guesser) as labeller:
        labelled, untagged = tee(labeller.label(passages_in(files, reading)))
        new, known = _gather(zip(labelled, tagger.tag(untagged), strict=True))
    additions = [s for s in _ranked(v for k, v in new.items() if k not in known) if s.type != BLOCK]
    blocks = [s for s in _ranked(known.values()) if s.type == BLOCK]
    rows = additions[:limit] + blocks[:limit]
    with text_output(output) as out:
        out.write(tsv_line(["term", "type", "count", "score", "example"]))
        out.writelines(
            tsv_line([s.term, s.type, s.count, f"{s.score:.3f}", s.example]) for s in rows
        )
    return rows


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
            if span.source not in (Step.RULE.value, Step.DOCUMENT.value, Step.GUESSER.value):
                evidence = _note(known, labelled, span)
                evidence.votes[BLOCK] += not _overlaps(span, tagged)
                evidence.types.add(span.label)
        for doubt in labelled.undecided:
            if not _overlaps(unlabelled := Span(doubt.start, doubt.end, BLOCK), tagged):
                _note(new, labelled, unlabelled).votes[BLOCK] += 1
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


def _note(found: dict[str, _Evidence], sentence: Sentence, span: Span) -> _Evidence:
    term, (start, end) = tidy(sentence.text_of(span)), sentence.characters(span)
    example = sentence.text[max(0, start - _EXAMPLE_MARGIN) : end + _EXAMPLE_MARGIN]
    evidence = found.setdefault(name_key(term), _Evidence(term, example))
    evidence.mentions += 1
    return evidence


def _ranked(names: Iterable[_Evidence]) -> Iterator[Suggestion]:
    ranked = []
    for name in names:
        label, votes = Counter(name.votes).most_common(1)[0]
        if votes >= _CONSISTENT * name.mentions and 0 < len(name.term) <= MAX_NAME_CHARACTERS:
            share = votes / name.mentions
            ranked.append((votes, Suggestion(name.term, label, name.mentions, share, name.example)))
    return (row for _, row in sorted(ranked, key=lambda pair: (-pair[0], pair[1].term)))
