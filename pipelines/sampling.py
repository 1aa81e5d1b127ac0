"""Choosing the sentences that are most worth correcting."""

from collections.abc import Iterable

from corpora import BondnerError, Paths, ReadOptions, Sentence, corpus_files, path_list, text_key
from corpora.io import StrPath
from corpora.runtime import Reservoir, log
from pipelines.choosing import most_instructive
from pipelines.files import Output, as_output, labels_in, write_claimed
from pipelines.gold import Gold
from pipelines.names import with_predictions

_POOL_SENTENCES = 5_000


def sample(
    labels: Paths,
    output: Output | StrPath | None = None,
    count: int = 50,
    *,
    model: StrPath | None = None,
    gold: Paths | None = None,
    device: str = "auto",
    reading: ReadOptions | None = None,
    force: bool = False,
) -> list[Sentence]:
    """Write the sentences that are most worth correcting, and give them.

    Args:
        labels: Label files, in any format.
        output: The file to write, or None for standard output.
        count: How many.
        model: A tagger, whose labels they then have, and whose disagreements come first.
        gold: Corrected sentences, which are left out.
        device: Where the models run: auto, cpu, cuda, cuda:N or mps.
        reading: How to read the input.
        force: Replace a file that is not this command's own.
    """
    if count < 1:
        raise BondnerError("a sample needs at least one sentence")
    files, gold = corpus_files(labels := path_list(labels)), corpus_files(gold or [])
    with as_output(output).claimed("sample", [*labels, *files, *gold], force) as staged:
        done = {text_key(sentence) for part in Gold.read(gold) for sentence in part}
        sentences = (s for s in labels_in(files, reading) if text_key(s) not in done)
        chosen = _choose(sentences, count, model, device)
        write_claimed(staged, chosen)
    return chosen


def _choose(
    sentences: Iterable[Sentence], count: int, model: StrPath | None, device: str
) -> list[Sentence]:
    pool = Reservoir[tuple[int, Sentence]](max(_POOL_SENTENCES, 10 * count))
    for number, sentence in enumerate(sentences):
        if sentence.tokens:
            pool.offer((number, sentence))
    distinct = {s.tokens: s for _, s in sorted(pool.values, key=lambda entry: entry[0])}
    pairs = list(with_predictions(distinct.values(), model, device))
    chosen = [tagged or own for own, tagged in most_instructive(pairs, count)]
    if len(chosen) < count:
        log.warning("The labels have only %d distinct sentences to offer.", len(chosen))
    return chosen
