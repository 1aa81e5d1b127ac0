"""Where a trained tagger and the gazetteers disagree: names to add, and names to block."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import tee
from pathlib import Path

import ner
from corpora import Paths, ReadOptions, Sentence, Span, corpus_files, path_list
from corpora.formats import tsv_line
from corpora.io import StrPath, text_output
from corpora.outputs import locked, receipt_for, refuse_replacing_input, writing
from corpora.runtime import log
from gazetteers import TypeSet
from gazetteers.sources import OPEN, WHY, has_term_header
from gazetteers.store import BLOCK, MAX_NAME_CHARACTERS, name_key, tidy
from kbmatch import DOCUMENT, GUESSER, RECOGNISER, RULE, LabelOptions
from pipelines.files import labels_in, open_corpus, passages_of
from pipelines.guessing import GuesserOptions, open_labeller
from pipelines.labelling import knowledge_files
from pipelines.names import ranked_names
from pipelines.reviewing.decisions import Decisions

_CONFIDENT = 0.8
_CONSISTENT = 0.8
# A tagger that finds a type less often than this, against the labels, has not learnt it.
_LEARNT = 0.7
_EXAMPLE_MARGIN = 60
_COLUMNS = ("term", "type", "count", "score", "example", WHY)


@dataclass(frozen=True)
class Suggestion:
    """A row of `suggest`.

    Args:
        term: The name.
        type: Its type, O to block it, or ? if that is open.
        count: Its mentions.
        score: The mean chance of that type.
        example: One of its contexts.
        why: Why it is suggested.
    """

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
    force: bool = False,
) -> list[Suggestion]:
    """List names to add and to block, where a tagger and the sources disagree.

    Args:
        model: The trained tagger.
        corpus: Files or folders of text; `-` is standard input.
        output: A TSV, to be edited and passed back as a source. A table of terms that is there
            keeps its rows.
        options: The types and sources.
        limit: The most rows of each kind.
        device: Where the models run: auto, cpu, cuda, cuda:N or mps.
        reading: How to read the input.
        guesser: The local models, and a teacher if there is one.
        force: Replace a file that is not this command's own.
    """
    options, files = options or LabelOptions(), corpus_files(corpus := path_list(corpus))
    with _table(output, [*corpus, *files], knowledge_files(options, guesser), force) as write:
        passages = passages_of(open_corpus(files, reading))
        tagger = ner.Tagger.load(model, device)
        if options.types is None and tagger.type_set:
            options = replace(options, types=TypeSet.from_json(tagger.type_set))
        with open_labeller(options, guesser, device=device) as labeller:
            labelled, untagged = tee(labeller.label(passages))
            rows = _disagreements(zip(labelled, tagger.tag(untagged), strict=True), limit)
        write(rows)
    return rows


def _disagreements(pairs: Iterable[tuple[Sentence, Sentence]], limit: int) -> list[Suggestion]:
    new, known = _gather(pairs)
    additions = [s for s in _ranked(v for k, v in new.items() if k not in known) if s.type != BLOCK]
    blocks = [s for s in _ranked(known.values()) if s.type == BLOCK]
    shown = {name_key(row.term) for row in additions[:limit]}
    unsure = [_as_open(own) for key, own in new.items() if own.is_undecided and key not in shown]
    unsure.sort(key=lambda row: -row.count)
    return [*additions[:limit], *unsure[:limit], *blocks[:limit]]


def suggest_from_labels(
    labels: Paths,
    output: StrPath | None = None,
    *,
    limit: int = 200,
    reading: ReadOptions | None = None,
    force: bool = False,
) -> list[Suggestion]:
    """List the names that `review` would offer first.

    Args:
        labels: Label files, in any format.
        output: A TSV, as for `suggest`.
        limit: The most rows.
        reading: How to read the input.
        force: Replace a file that is not this command's own.
    """
    files, rows = corpus_files(labels := path_list(labels)), []
    with _table(output, [*labels, *files], [], force) as write:
        for name in ranked_names((s, None) for s in labels_in(files, reading))[:limit]:
            label, why, _ = name.proposal
            example = tidy("".join(name.contexts[0].words))
            share = name.chance_of(label)
            rows.append(Suggestion(name.text, label or OPEN, name.count, share, example, why))
        write(rows)
    return rows


@contextmanager
def _table(
    output: StrPath | None, inputs: list[StrPath], sources: list[StrPath], force: bool
) -> Iterator[Callable[[list[Suggestion]], None]]:
    """Yield a function that writes the rows. A table that only gains rows may be a source too."""
    path = Path(output or "")
    is_table = path.suffix.lower() == ".tsv" and path.is_file() and has_term_header(path)
    if is_table and not receipt_for(path):
        refuse_replacing_input(path, inputs)
        with locked(path):
            decisions = Decisions(path)

            def merge(rows: list[Suggestion]) -> None:
                added = decisions.add_rows(map(_cells, rows))
                log.info("%s keeps its rows, and gains %d.", path, added)

            yield merge
        return
    with writing(output, "suggest", [*inputs, *sources], force=force) as staged:

        def write(rows: list[Suggestion]) -> None:
            with text_output(staged) as out:
                out.write(tsv_line(_COLUMNS))
                out.writelines(tsv_line(list(_cells(row).values())) for row in rows)

        yield write


def _cells(row: Suggestion) -> dict[str, object]:
    values = row.term, row.type, row.count, f"{row.score:.3f}", row.example, row.why
    return dict(zip(_COLUMNS, values, strict=True))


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
                RULE,
                RECOGNISER,
                DOCUMENT,
                GUESSER,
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
