"""Raw text to a label file."""

from collections.abc import Iterable, Sequence
from functools import partial

from corpora import Paths, ReadOptions, Record, corpus_files, path_list
from corpora.io import StrPath
from corpora.runtime import log
from gazetteers.sources import SourceSpec, own_term_lists
from kbmatch import Explanation, LabelOptions, Summary
from pipelines.cluster import RayEngine
from pipelines.files import Output, as_output, for_labels, open_corpus, write_tagged
from pipelines.gold import Gold
from pipelines.guessing import GuesserOptions, open_labeller


def label(
    corpus: Paths,
    output: Output | StrPath | None = None,
    options: LabelOptions | None = None,
    *,
    reading: ReadOptions | None = None,
    ray: str | None = None,
    guesser: GuesserOptions | None = None,
    gold: Paths | None = None,
    device: str = "auto",
    force: bool = False,
) -> Summary:
    """Label a corpus, as `run` would.

    Args:
        corpus: Files or folders of text; `-` is standard input.
        output: The file to write, or None for standard output.
        options: The types and sources.
        reading: How to read the input.
        ray: The address of a Ray cluster to run on.
        guesser: The local models, and a teacher if there is one.
        gold: Files of corrected sentences, which are trusted whole.
        device: Where the models run: auto, cpu, cuda, cuda:N or mps.
        force: Replace a file that is not this command's own.
    """
    options, corpus = options or LabelOptions(), path_list(corpus)
    files, gold = corpus_files(corpus), corpus_files(gold or [])
    inputs = [*corpus, *files, *gold, *knowledge_files(options, guesser)]
    with as_output(output).claimed("label", inputs, force) as staged:
        records, trusted = open_corpus(files, reading), Gold.read(gold, for_labels(reading))
        return label_corpus(
            records, staged, options, guesser=guesser, gold=trusted, device=device, ray=ray
        )


def label_corpus(
    records: Iterable[Record],
    output: Output,
    options: LabelOptions,
    *,
    guesser: GuesserOptions | None,
    gold: Gold,
    device: str,
    ray: str | None = None,
) -> Summary:
    """Label into an output that the caller has claimed."""
    with open_labeller(options, guesser, gold, device) as labeller:
        engine = RayEngine(ray) if ray else None
        write_tagged(output, records, partial(labeller.label, engine=engine))
    _log_summary(labeller.summary, "wikidata" in options.sources)
    return labeller.summary


def explain(
    text: str,
    options: LabelOptions | None = None,
    *,
    guesser: GuesserOptions | None = None,
    device: str = "auto",
) -> list[Explanation]:
    """Say for each candidate in a text what was decided, and on what evidence.

    Args:
        text: Some sentences.
        options: The types and sources.
        guesser: The local models, and a teacher if there is one.
        device: Where the models run: auto, cpu, cuda, cuda:N or mps.
    """
    with open_labeller(options or LabelOptions(), guesser, device=device) as labeller:
        return labeller.explain(text)


def sources_of(options: LabelOptions, default: Sequence[str] = ()) -> list[SourceSpec]:
    lists = own_term_lists(options.types) if options.types else []
    undecided = (SourceSpec("terms", str(path)) for path in options.undecided)
    return [*lists, *map(SourceSpec.parse, options.sources or default), *undecided]


def knowledge_files(options: LabelOptions, guesser: GuesserOptions | None = None) -> list[StrPath]:
    type_file = (options.types and options.types.path) or ""
    return [
        options.wikidata.cache_path,
        type_file,
        options.language_file or "",
        options.label_model or "",
        *(s.location for s in sources_of(options)),
        *(guesser.answers if guesser else ()),
    ]


def _log_summary(summary: Summary, used_cache: bool) -> None:
    spans = ", ".join(f"{name} {count:,}" for name, count in summary.spans.items())
    log.info("Labelled %s words in %s sentences.", f"{summary.words:,}", f"{summary.sentences:,}")
    log.info("Spans: %s. Undecided candidates: %s.", spans or "none", f"{summary.undecided:,}")
    if used_cache:
        counts = (summary.cached, summary.fetched, summary.requests, summary.lacking)
        log.info(
            "Cache: %s names found, %s fetched in %s requests, %s lacking.",
            *(f"{count:,}" for count in counts),
        )
    if summary.suspect:
        log.info(
            "Suspect terms left unlabelled: %s; the report names them.", f"{summary.suspect:,}"
        )
    if summary.words and (unmatched := [name for name, n in summary.spans.items() if not n]):
        log.warning(
            "Nothing matched the type %s. A description, examples or a term list would help.",
            ", ".join(unmatched),
        )
