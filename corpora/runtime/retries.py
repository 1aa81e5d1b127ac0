"""Asking a server again, after a pause, when its failure may pass."""

import re
import time
from collections.abc import Callable
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, TypeVar

from corpora.runtime.errors import BondnerError, log

if TYPE_CHECKING:
    from tenacity import RetryCallState

T = TypeVar("T")

MAX_WAIT_SECONDS = 300
_USUAL_WAIT_SECONDS = 60
_FIRST_PAUSE_SECONDS = 0.5
_ATTEMPTS = 4
_ATTEMPTS_WHILE_BUSY = 9
_OUTAGE_SECONDS = 600


class PassingError(Exception):
    """A request failed, but might not next time."""


class OutageError(PassingError):
    """The server is down or does not answer, which is worth minutes of waiting."""


class BusyError(PassingError):
    """The server asks for a wait. One too long to sit through ends the run, which can resume."""

    def __init__(self, cause: str, url: str, retry_after: str | None) -> None:
        super().__init__(cause)
        self.seconds = _seconds_in(retry_after or "")
        if self.seconds > MAX_WAIT_SECONDS:
            raise BondnerError(
                f"{url} asks for a wait of {self.seconds:.0f} seconds. Run again then; "
                "the answers so far are kept."
            )


def with_retries(request: Callable[[], T]) -> T:
    """Repeat a request while it raises `PassingError`, and in the end raise the last."""
    from tenacity import Retrying, retry_if_exception_type

    retry = retry_if_exception_type(PassingError)
    return Retrying(time.sleep, stop=_is_spent, wait=_pause, retry=retry, reraise=True)(request)


def _failure(state: "RetryCallState") -> BaseException | None:
    return state.outcome.exception() if state.outcome else None


def _busy(state: "RetryCallState") -> BusyError | None:
    failure = _failure(state)
    return failure if isinstance(failure, BusyError) else None


def _is_spent(state: "RetryCallState") -> bool:
    if isinstance(_failure(state), OutageError):
        return max(state.idle_for, state.seconds_since_start or 0) >= _OUTAGE_SECONDS
    return state.attempt_number >= (_ATTEMPTS_WHILE_BUSY if _busy(state) else _ATTEMPTS)


def _pause(state: "RetryCallState") -> float:
    if busy := _busy(state):
        log.info("The service is busy; waiting %.0f s.", busy.seconds)
        return busy.seconds
    seconds = min(_USUAL_WAIT_SECONDS, _FIRST_PAUSE_SECONDS * 2.0 ** (state.attempt_number - 1))
    if isinstance(failure := _failure(state), OutageError):
        log.warning(
            "The service is down (%s). Trying again in %.0f s, for up to %d minutes.",
            *(failure, seconds, _OUTAGE_SECONDS // 60),
        )
    return seconds


def _seconds_in(retry_after: str) -> float:
    if re.fullmatch(r"\s*[0-9]+(\.[0-9]+)?\s*", retry_after):
        return float(retry_after)
    try:
        return max(0.0, (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds())
    except (ValueError, TypeError):
        return _USUAL_WAIT_SECONDS
