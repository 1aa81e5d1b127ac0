"""Running the tagger's HTTP interface on uvicorn."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import uvicorn

from corpora.io import StrPath
from corpora.runtime import address_of, listening, log, usable_cores
from ner import Tagger
from ner.model import ONNX_FILE, find_model, hub_offline, read_manifest
from pipelines.serving.api import make_app
from pipelines.serving.batching import Batcher, Pipe

if TYPE_CHECKING:
    from kbmatch import LabelOptions

_SECONDS_TO_FINISH = 300


def serve(
    model: StrPath,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    linking: "LabelOptions | None" = None,
    min_score: float = 0.0,
    max_bytes: int = 1_000_000,
    max_queue: int = 256,
    device: str = "auto",
    jobs: int | None = None,
    offline: bool = False,
) -> None:
    """Answer `POST /entities` until interrupted, and then finish the open requests.

    Args:
        model: A model folder, or `hf:` and a name on the Hugging Face Hub.
        host: The address to listen on. The server asks for no password.
        port: The port, or 0 for any free one. The address is printed.
        linking: Sources that give Q-ids, and whose lists and blocks overrule the model.
        min_score: Leave out entities that score less, unless a request says otherwise.
        max_bytes: Refuse a larger request, with status 413.
        max_queue: Refuse a request while so many wait, with status 503.
        device: Where the model runs.
        jobs: The cores to use; by default, all.
        offline: Fetch nothing.
    """
    with listening(host, port) as listener:
        with hub_offline(offline):
            folder = find_model(model)
        # A full model spreads each batch over the cores. A small one does better with a core each.
        workers = (jobs or usable_cores()) if (folder / ONNX_FILE).exists() else 1
        tagger = Tagger.load(folder, device, threads=1 if workers > 1 else jobs)

        @contextmanager
        def open_pipe() -> Iterator[Pipe]:
            if linking is None:
                yield tagger.pipe
                return
            from pipelines.linking import LinkingTagger

            with LinkingTagger(tagger, linking) as linked:
                yield linked.pipe

        with Batcher(open_pipe, workers, max_queue) as batcher:
            config = uvicorn.Config(
                make_app(batcher, list(read_manifest(folder).all_types), max_bytes, min_score),
                log_config=None,
                access_log=False,
                lifespan="off",
                ws="none",
                timeout_graceful_shutdown=_SECONDS_TO_FINISH,
            )
            server = uvicorn.Server(config)
            if threading.current_thread() is threading.main_thread():
                # uvicorn raises the signal again as it ends, which would make that a failure.
                signal.signal(signal.SIGTERM, server.handle_exit)
            log.info("POST /entities tags texts, and /openapi.json describes that. Ctrl-C stops.")
            print(address_of(listener), flush=True)
            server.run([listener])
