"""A teacher's questions as a file, for a batch service or an agent."""

from corpora import BondnerError, Paths, ReadOptions, corpus_files, path_list
from corpora.io import StrPath, text_output
from corpora.outputs import writing
from corpora.runtime import log
from kbmatch import LabelOptions
from pipelines.files import for_labels, open_corpus, passages_of
from pipelines.gold import Gold
from pipelines.guessing import GuesserOptions, open_labeller
from pipelines.labelling import knowledge_files
from pipelines.teaching.batch_files import request_line
from pipelines.teaching.prompt import in_requests
from pipelines.teaching.teacher import ChatTeacher


def ask(
    corpus: Paths,
    output: StrPath | None = None,
    options: LabelOptions | None = None,
    count: int = 200,
    *,
    model: str | None = None,
    guesser: GuesserOptions | None = None,
    gold: Paths | None = None,
    reading: ReadOptions | None = None,
    device: str = "auto",
    force: bool = False,
) -> int:
    """Write requests about the sentences that would teach the most, and give how many those are.

    Nothing is sent. Pass the batch's output to `label` or `run` as `GuesserOptions(answers=...)`.

    Args:
        corpus: Files or folders of text.
        output: The batch file to write, or None for standard output.
        options: The types and sources.
        count: How many sentences to ask about.
        model: The chat model that each request names.
        guesser: The local models, and the `answers` so far, whose sentences are left out.
        gold: Corrected sentences. A few go into each request as examples.
        reading: How to read the corpus.
        device: Where the local models run.
        force: Replace a file that is not this command's own.
    """
    options, guesser = options or LabelOptions(), guesser or GuesserOptions()
    if count < 1:
        raise BondnerError("ask about at least one sentence")
    if guesser.is_endpoint:
        raise BondnerError("ask sends nothing; with an endpoint, use label or run")
    files, gold = corpus_files(corpus := path_list(corpus)), corpus_files(gold or [])
    inputs = [*corpus, *files, *gold, *knowledge_files(options, guesser)]
    with writing(output, "ask", inputs, force=force) as staged:
        passages, trusted = (
            passages_of(open_corpus(files, reading)),
            Gold.read(gold, for_labels(reading)),
        )
        with open_labeller(options, guesser, trusted, device, to_ask=count) as labeller:
            next(labeller.evidence(passages), None)
            teacher = labeller.teacher
        if not isinstance(teacher, ChatTeacher) or not teacher.wanted:
            raise BondnerError("there is no sentence left to ask about")
        batches = list(in_requests(teacher.wanted))
        with text_output(staged) as out:
            out.writelines(request_line(batch, teacher.prompt, model) for batch in batches)
    figures = len(teacher.wanted), len(batches), round(sum(map(teacher.prompt.tokens, batches)), -2)
    log.info("Wrote %s sentences in %s requests, of about %s tokens.", *(f"{n:,}" for n in figures))
    if not model:
        log.info("The requests name no model. A batch service needs one: pass --model.")
    return len(teacher.wanted)
