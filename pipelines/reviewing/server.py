"""`review`: the page of names, for a label file."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path

from werkzeug.serving import BaseWSGIServer

from corpora import BondnerError, ReadOptions, corpus_files
from corpora.io import StrPath, display_name
from corpora.outputs import locked, refuse_replacing_input
from corpora.runtime import listening, log
from pipelines.files import labels_in
from pipelines.names import ranked_names, with_predictions
from pipelines.reviewing.app import HOST, LocalApp
from pipelines.reviewing.decisions import Decisions
from pipelines.reviewing.session import ReviewSession


def review(
    labels: StrPath,
    output: StrPath,
    *,
    model: StrPath | None = None,
    port: int = 8765,
    device: str = "auto",
    reading: ReadOptions | None = None,
) -> None:
    """Serve a page for deciding names, until interrupted.

    Args:
        labels: A label file.
        output: The TSV that each decision is added to.
        model: A tagger, to show where it disagrees.
        port: The port on loopback, or 0 for any free one. The address is printed.
        device: Where the tagger runs.
        reading: How to read the label file.
    """
    with serving(labels, Path(output), model, port, device, reading) as server:
        log.info("Decisions are saved at once in %s. Ctrl-C stops.", output)
        print(f"http://{HOST}:{server.port}/", flush=True)
        server.serve_forever()


@contextmanager
def serving(
    labels: StrPath,
    output: Path,
    model: StrPath | None = None,
    port: int = 0,
    device: str = "auto",
    reading: ReadOptions | None = None,
) -> Iterator[BaseWSGIServer]:
    files = corpus_files(labels)
    if output.suffix.lower() != ".tsv":
        raise BondnerError(f"{output}: decisions go to a .tsv file, so that --kb can read them")
    refuse_replacing_input(output, files)
    with listening(HOST, port) as listener, locked(output):
        session, sentences = ReviewSession(Decisions(output)), labels_in(files, reading)
        first = list(islice(sentences, 1))
        if not (names := ranked_names(with_predictions(chain(first, sentences), model, device))):
            raise BondnerError(f"{display_name(labels)} holds no name to review")
        session.show(names, (first[0].type_set or {}).get("types", ()))
        with LocalApp("page.html", output.name, session).server_on(listener) as server:
            yield server
