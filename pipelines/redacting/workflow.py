"""From a model and files to the same files without their entities."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, groupby
from typing import Any

from corpora import (
    BondnerError,
    Passage,
    Paths,
    ReadOptions,
    Record,
    Sentence,
    corpus_files,
    path_list,
)
from corpora.formats import Join, layout_for, write_like
from corpora.io import StrPath, format_suffix, text_output
from corpora.outputs import writing
from corpora.runtime import DiskQueue, log
from ner import Tagger
from ner.model import Manifest, find_model, hub_offline, read_manifest
from pipelines.files import open_corpus
from pipelines.prediction import predictions
from pipelines.redacting.mentions import Mention, Names, merged
from pipelines.redacting.records import other_texts, redacted

LEAST_CHANCE = 0.02
_MARKDOWN = (".md", ".markdown")


def redact(
    model: StrPath,
    corpus: Paths,
    output: StrPath | None = None,
    *,
    only: Sequence[str] = (),
    min_score: float = LEAST_CHANCE,
    reading: ReadOptions | None = None,
    device: str = "auto",
    language: str | None = None,
    jobs: int | None = None,
    offline: bool = False,
    force: bool = False,
) -> Counter[str]:
    """Replace each entity with `[TYPE]`, keep all else, and give the count of each type.

    Args:
        model: A model folder, or `hf:` and a name on the Hugging Face Hub.
        corpus: Files or folders of text.
        output: The file to write, or None for standard output. It has the input's format,
            unless its extension names another.
        only: The types to remove; by default, all.
        min_score: Remove words whose chance of being an entity is at least about this.
        reading: How to read the corpus. A text file is one document, unless `split` says otherwise.
        device: Where the model runs.
        language: The language of the text; by default, the model's.
        jobs: The processes to use.
        offline: Fetch nothing.
        force: Replace a file that is not this command's own.
    """
    with hub_offline(offline):
        folder = find_model(model).resolve()
    if not 0 < min_score < 1:
        raise BondnerError(f"the least chance must be between 0 and 1, not {min_score}")
    files, manifest = corpus_files(corpus := path_list(corpus)), read_manifest(folder)
    cover = partial(Tagger.cover, types=_wanted(manifest, only), least=min_score)

    def tagging(passages: Iterable[Passage]) -> Iterable[Sentence]:
        return predictions(
            folder, passages, device, language or manifest.language, None, jobs, cover
        )

    with writing(output, "redact", [*corpus, *files, *folder.iterdir()], force=force) as staged:
        records = _records(files, reading or ReadOptions())
        first = next(records, None)
        layout = layout_for(first, output)
        redaction = _Redaction(manifest.people)
        with text_output(staged) as out:
            clean = redaction.of(chain([first] if first else [], records), tagging)
            write_like(clean, layout, out)
    redaction.report()
    return redaction.counts


def _wanted(manifest: Manifest, only: Sequence[str]) -> list[str]:
    spelt = {name.casefold(): name for name in manifest.all_types}
    names = [name.strip() for listed in path_list(only) for name in str(listed).split(",")]
    if unknown := [name for name in names if name.casefold() not in spelt]:
        known = ", ".join(manifest.all_types)
        raise BondnerError(f"the model has no type {unknown[0]}; it has {known}")
    return [spelt[name.casefold()] for name in names] or list(manifest.all_types)


def _records(files: list[StrPath], reading: ReadOptions) -> Iterator[Record]:
    """Markdown is read as it is written, so that it can be written back."""
    reading = dataclasses.replace(reading, split="file") if reading.split == "auto" else reading
    for is_markdown, some in groupby(files, lambda file: format_suffix(file) in _MARKDOWN):
        as_text = dataclasses.replace(reading, format=reading.format or "text")
        yield from open_corpus(list(some), as_text if is_markdown else reading)


class _Redaction:
    def __init__(self, people: Sequence[str]) -> None:
        self.counts, self._elsewhere, self._people = Counter[str](), Counter[str](), people

    def of(
        self, records: Iterable[Record], tagging: Callable[[Iterable[Passage]], Iterable[Sentence]]
    ) -> Iterator[Record]:
        """Records that follow each other with one id are one document."""
        with DiskQueue[Record]() as waiting:
            join = Join(waiting)
            results = join.results(tagging(join.passages(records)))
            for _, document in groupby(results, lambda result: result[0].document):
                yield from self._document(document)

    def _document(self, results: Iterable[tuple[Record, list[dict[str, Any]]]]) -> Iterator[Record]:
        names, kept = Names(self._people), list(results)
        for entity in chain.from_iterable(entities for _, entities in kept):
            names.add(entity["text"], entity["label"], entity["score"])
        for record, entities in kept:
            mentions = {}
            for column, passage in zip(record.columns, record.passages, strict=False):
                found = (e for e in entities if e.get("column", column) == column)
                direct = (Mention(e["start"], e["end"], e["label"]) for e in found)
                mentions[column] = merged([*direct, *names.mentions(passage.text)])
                self.counts.update(mention.label for mention in mentions[column])
            record = redacted(record, mentions)
            self._elsewhere.update(
                k for k, text in other_texts(record) if any(names.mentions(text))
            )
            yield record

    def report(self) -> None:
        removed = ", ".join(f"{name} {count:,}" for name, count in self.counts.most_common())
        log.info("Removed: %s.", removed or "nothing")
        for column, count in self._elsewhere.items():
            log.warning(
                "The field %r is kept as it is, and repeats a removed entity in %s records. "
                "To redact it too, name it in a further --text-column.",
                *(column, f"{count:,}"),
            )
