"""`studio`: its folder, and its page's actions."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from flask import Blueprint
from werkzeug.serving import BaseWSGIServer

from corpora import BondnerError, Paths, ReadOptions, corpus_files, path_list
from corpora.io import STANDARD_INPUT, StrPath
from corpora.outputs import locked
from corpora.runtime import listening, log
from gazetteers import types_for
from gazetteers.sources import check_language
from kbmatch import LabelOptions
from ner import TrainingConfig
from pipelines.guessing import GuesserOptions
from pipelines.reviewing.app import HOST, LocalApp
from pipelines.reviewing.session import Undo
from pipelines.studio import session as asked
from pipelines.studio import type_file
from pipelines.studio.project import DECISIONS_FILE, TYPES_FILE, Project
from pipelines.studio.runs import Start
from pipelines.studio.session import Nothing, StudioSession


def open_studio(
    corpus: Paths,
    output: StrPath,
    options: LabelOptions | None = None,
    config: TrainingConfig | None = None,
    *,
    port: int = 8765,
    guesser: GuesserOptions | None = None,
    reading: ReadOptions | None = None,
    device: str = "auto",
) -> None:
    """Serve a page for writing types, correcting labels and training, until interrupted.

    Args:
        corpus: Files or folders of text.
        output: The folder that keeps the types, the corrections and the runs.
        options: The sources, and the types to start from if the folder has none yet.
        config: The settings of training.
        port: The port on loopback, or 0 for any free one. The address is printed.
        guesser: The local models. A teacher is asked only by a run.
        reading: How to read the corpus.
        device: Where the models run.
    """
    project = Project(
        folder=Path(output),
        corpus=_outside(Path(output), path_list(corpus)),
        options=options or LabelOptions(),
        guesser=guesser or GuesserOptions(),
        config=(config or TrainingConfig()).checked(),
        reading=reading or ReadOptions(),
        device=device,
    )
    with serving(project, port) as server:
        print(f"http://{HOST}:{server.port}/", flush=True)
        server.serve_forever()


@contextmanager
def serving(project: Project, port: int = 0) -> Iterator[BaseWSGIServer]:
    folder = project.folder
    check_language(project.options.language)
    if project.options.extra_sources:
        raise BondnerError(
            "a studio's runs are commands, which cannot take sources written in Python"
        )
    if folder.is_file():
        raise BondnerError(f"{folder} is a file; a studio needs a folder")
    with (
        listening(HOST, port) as listener,
        locked(folder, is_folder=True),
        locked(folder / DECISIONS_FILE),
    ):
        if not (types := folder / TYPES_FILE).exists():
            type_file.TypeFile(types).create(
                types_for(project.options.sources, project.options.types)
            )
        elif project.options.types:
            log.warning("Going on with the types in %s. To start from --types, delete that.", types)
        log.info("Everything is saved at once in %s. Ctrl-C stops.", folder)
        with _each_warning_once():
            session = StudioSession(replace(project, options=replace(project.options, types=None)))
            try:
                with _app(session, folder.resolve().name).server_on(listener) as server:
                    yield server
            finally:
                session.close()


def _app(session: StudioSession, title: str) -> LocalApp:
    app, types, runs = LocalApp("studio.html", title, session.names), session.types, session.runs
    folders = {"static_folder": "static", "template_folder": "templates"}
    app.register_blueprint(Blueprint("studio", __name__, url_prefix="/studio", **folders))  # type: ignore[arg-type]
    app.action("/state", Nothing, session.state)
    app.action("/types/edit", type_file.Edit, types.edit)
    app.action("/types/list", type_file.Listing, types.list)
    app.action("/types/add", type_file.Named, types.add)
    app.action("/types/remove", type_file.Named, types.remove)
    app.action("/sentences/correct", asked.Correction, session.correct)
    app.action("/sentences/undo", Undo, session.uncorrect)
    app.action("/runs/start", Start, runs.start)
    app.action("/runs/stop", Nothing, lambda _: runs.stop(), is_slow=True)
    app.action("/preview", Nothing, session.preview, is_slow=True)
    app.action("/typed", asked.Typed, session.typed, is_slow=True)
    app.action("/names/rank", Nothing, session.rank_names, is_slow=True)
    app.action("/sentences", asked.Offer, session.offer, is_slow=True)
    app.action("/runs/score", Nothing, session.score_runs, is_slow=True)
    app.action("/runs/compare", asked.TwoRuns, session.compare, is_slow=True)
    return app


def _outside(folder: Path, corpus: list[StrPath]) -> list[StrPath]:
    """A studio inside its corpus's folder must not be read as text."""
    if STANDARD_INPUT in map(str, corpus):
        raise BondnerError("a studio reads its corpus again for each run, so it needs files")
    files, ours = corpus_files(corpus), folder.resolve()
    if not any(Path(path).resolve() in (ours, *ours.parents) for path in corpus):
        return corpus
    if not (others := [file for file in files if ours not in Path(file).resolve().parents]):
        raise BondnerError(f"{folder} holds the corpus; give the studio a folder of its own")
    return others


@contextmanager
def _each_warning_once() -> Iterator[None]:
    """The sample is labelled again after every edit, and the page shows the progress."""
    said, level = set[str](), log.level

    def is_new(record: logging.LogRecord) -> bool:
        is_known = record.getMessage() in said
        said.add(record.getMessage())
        return not is_known

    log.setLevel(max(level, logging.WARNING))
    log.addFilter(is_new)
    try:
        yield
    finally:
        log.setLevel(level)
        log.removeFilter(is_new)
