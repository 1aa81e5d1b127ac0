"""Errors, progress and processes."""

from corpora.runtime.batching import batched
from corpora.runtime.counting import Census, Reservoir
from corpora.runtime.errors import input_error, log, missing_extra, quoted
from corpora.runtime.lazy import lazy_names, public_names
from corpora.runtime.meter import progress
from corpora.runtime.ports import address_of, listening
from corpora.runtime.processes import Engine, Processes, usable_cores
from corpora.runtime.retries import BusyError, OutageError, PassingError, with_retries
from corpora.runtime.spooling import DiskQueue
