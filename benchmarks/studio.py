"""How long a user of the studio waits, in a real browser, with no answer of the models cached."""

import argparse
import os
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, expect, sync_playwright

from benchmarks.common import BONDNER, publish

WORDS, CORRECTIONS = 100_000, 20
TYPES = """[types.musician]
description = "A singer, composer or other musician"
[types.album]
description = "A music album"
[types.place]
description = "A city, region or country"
"""
EDITS = ["A record or album", "A studio album or EP", "An album of songs"]
TYPED = ["Nina Holt sang in Leeds.", "We heard Blue Harbour in Lyon.", "Then Omar Reyes left Peru."]


def seconds_until(condition: Callable[[], object], start: float | None = None) -> float:
    start = start or time.perf_counter()
    condition()
    return time.perf_counter() - start


def edited(page: Page, description: str) -> float:
    """Time from leaving the field until the sentences are drawn anew, by all the sources."""
    page.get_by_label("description of album").fill(description)
    with page.expect_response(
        lambda r: r.url.endswith("/preview") and r.json()["size"] == 50 and r.json()["has_guesses"]
    ):
        start = time.perf_counter()
        page.keyboard.press("Tab")
    return time.perf_counter() - start


def typed(page: Page, text: str) -> float:
    page.get_by_label("A sentence to try").fill(text)
    return seconds_until(lambda: page.wait_for_function("t => tried.textContent === t", arg=text))


def retrained(page: Page) -> float:
    """The first run is short and has no guesser, since its length does not bear on the second's."""
    page.get_by_role("link", name="Runs").click()
    page.get_by_role("button", name="Train", exact=True).click()
    expect(page.locator("#using")).to_be_visible()
    page.get_by_role("link", name="Sentences").click()
    for number in range(1, CORRECTIONS + 1):
        expect(page.locator("#editor .sentence")).to_be_visible()
        for key in "ArrowRight", "1", "Enter":
            page.keyboard.press(key)
        expect(page.locator("#corrected")).to_contain_text(f"{number} corrected")
    page.get_by_role("link", name="Runs").click()
    page.get_by_role("button", name="Continue from run 1").click()
    return seconds_until(expect(page.locator("#comparing")).to_be_visible)


def write_corpus(data: Path, path: Path) -> None:
    files = sorted((data / "raw").glob("*.txt"))
    lines = [line for file in files for line in file.read_text("utf-8").splitlines()]
    with path.open("w", encoding="utf-8") as corpus:
        words = 0
        for line in cycle(lines):
            corpus.write(f"{line}\n")
            if (words := words + len(line.split())) >= WORDS:
                break


@contextmanager
def opened(page: Page, folder: Path, flags: str) -> Iterator[None]:
    command = [*BONDNER, "studio", "corpus.txt", "--port", "0", *flags.split()]
    environment = os.environ | {"BONDNER_CACHE_DIR": str(folder / "cache")}
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=-1, text=True) as studio:
        try:
            page.goto(studio.stdout.readline().strip())
            yield
        finally:
            studio.terminate()


def waits(page: Page, folder: Path) -> Iterator[tuple[str, float]]:
    start = time.perf_counter()
    with opened(page, folder, "-o described --types types.toml"):
        for name, selector in ("The page", ".card"), ("The first labels", "mark"):
            yield name, seconds_until(expect(page.locator(selector).first).to_be_visible, start)
        expect(page.locator("#preview-note")).not_to_contain_text("without")
        yield "The models' labels in 50 sentences", time.perf_counter() - start
        yield "An edited type, in those", median(edited(page, text) for text in EDITS)
        yield "A typed sentence", median(typed(page, text) for text in TYPED)
    with opened(page, folder, "-o retrained --guesser off --max-steps 4"):
        yield f"A retrain after {CORRECTIONS} corrections", retrained(page)


def main(data: Path, folder: Path) -> None:
    write_corpus(data, folder / "corpus.txt")
    (folder / "types.toml").write_text(TYPES)
    expect.set_options(timeout=240_000)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(240_000)
        rows = []
        for name, seconds in waits(page, folder):
            rows.append([name, f"{seconds:.1f}"])
            print(*rows[-1], flush=True)
    publish("speed.md", "studio", ["Wait for", "Seconds"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    with TemporaryDirectory() as scratch:
        main(parser.parse_args().data, Path(scratch))
