"""What readers assume and leave out, said once for a corpus however many files it has."""

from collections import Counter

from corpora.runtime.errors import log


class Notes:
    """`file` is the one being read. `is_silent` notes say nothing."""

    def __init__(self, is_silent: bool = False) -> None:
        self.file = ""
        self._is_silent = is_silent
        self._assumed: set[str] = set()
        self._counts = Counter[str]()
        self._first_files: dict[str, str] = {}

    def assume(self, what: str) -> None:
        if what not in self._assumed and not self._is_silent:
            self._assumed.add(what)
            log.warning("%s: %s.", self.file, what)

    def count(self, what: str, times: int = 1) -> None:
        if times:
            self._counts[what] += times
            self._first_files.setdefault(what, self.file)

    def report(self) -> None:
        for what, times in () if self._is_silent else self._counts.items():
            often = f" ({times:,} in all)" if times > 1 else ""
            log.warning("%s: %s%s.", self._first_files[what], what, often)
