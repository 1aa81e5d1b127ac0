"""How many requests may be open at once."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from corpora.runtime import PassingError

MOST_AT_ONCE = 16


class Throttle:
    """It opens with one request, which may show a wrong setting. A passing fault halves it."""

    def __init__(self) -> None:
        self._allowed, self._open, self._was_slowed = 1.0, 0, False
        self._changed = threading.Condition()

    @contextmanager
    def turn(self) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(lambda: self._open < int(self._allowed))
            self._open += 1
        is_slowed = False
        try:
            yield
        except PassingError:
            is_slowed = self._was_slowed = True
            raise
        finally:
            with self._changed:
                self._open -= 1
                if is_slowed:
                    self._allowed = max(1, self._allowed / 2)
                else:
                    step = 1 / self._allowed if self._was_slowed else 3
                    self._allowed = min(MOST_AT_ONCE, self._allowed + step)
                self._changed.notify_all()
