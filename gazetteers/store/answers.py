"""What models have answered, kept so that nothing is asked twice and a killed run resumes."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TypeVar

from corpora import BondnerError
from corpora.runtime import batched, progress
from gazetteers.options import cache_folder

Question = TypeVar("Question")

FORMAT_VERSION = 1
_PATIENCE_SECONDS = 60


class AnswerCache:
    """Questions are stored only as hashes. Several processes may share the file."""

    def __init__(self, name: str = "guesses.db") -> None:
        self._path = path = cache_folder() / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with self._guarded():
            self._db = sqlite3.connect(path, timeout=_PATIENCE_SECONDS)
            self._db.execute(
                f"CREATE TABLE IF NOT EXISTS answers{FORMAT_VERSION} "
                "(question BLOB PRIMARY KEY, answer BLOB NOT NULL)"
            )

    def close(self) -> None:
        self._db.close()

    def known(self, model: str, questions: Iterable[Question]) -> dict[Question, bytes]:
        sql = f"SELECT answer FROM answers{FORMAT_VERSION} WHERE question = ?"
        with self._guarded():
            rows = ((q, self._db.execute(sql, [_key(model, q)]).fetchone()) for q in questions)
            return {question: row[0] for question, row in rows if row}

    def store(self, model: str, answers: Mapping[Question, bytes]) -> None:
        with self._guarded(), self._db:
            self._db.executemany(
                f"INSERT OR REPLACE INTO answers{FORMAT_VERSION} VALUES (?, ?)",
                [(_key(model, question), answer) for question, answer in answers.items()],
            )

    def ask(
        self,
        model: str,
        questions: Sequence[Question],
        answer: Callable[[list[Question]], Iterable[bytes | None]],
        batch_size: int,
    ) -> dict[Question, bytes]:
        """Put the new questions to `answer`, in order. An answer of None is not kept."""
        found = self.known(model, questions)
        new = [question for question in dict.fromkeys(questions) if question not in found]
        with progress("Asking", "questions", len(new)) as advance:
            for batch in batched(new, batch_size):
                pairs = zip(batch, answer(batch), strict=True)
                given = {question: reply for question, reply in pairs if reply is not None}
                self.store(model, given)
                found |= given
                advance(len(batch))
        return found

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise BondnerError(
                f"cannot use the cache {self._path} ({error}). It can be deleted"
            ) from None


def _key(model: str, question: object) -> bytes:
    return hashlib.blake2b(ascii((model, question)).encode(), digest_size=16).digest()
