"""`serve` under 32 clients, against `predict` on the same texts."""

import argparse
import asyncio
import json
import subprocess
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import bondner
from benchmarks.common import BONDNER, measured, publish

CLIENTS, SENTENCES_A_TEXT, TEXTS = 32, 4, 2_000


async def client(port: int, bodies: list[bytes]) -> int:
    """Send each request when the last is answered, on one connection. Give how many succeeded."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    succeeded = 0
    for body in bodies:
        writer.write(
            b"POST /entities HTTP/1.1\r\nHost: a\r\nContent-Length: %d\r\n\r\n%s"
            % (len(body), body)
        )
        head = (await reader.readuntil(b"\r\n\r\n")).lower()
        await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
        succeeded += head.startswith(b"http/1.1 200")
    writer.close()
    return succeeded


async def one_pass(port: int, texts: list[str]) -> int:
    bodies = [json.dumps({"texts": [text]}).encode() for text in texts]
    return sum(await asyncio.gather(*(client(port, bodies[n::CLIENTS]) for n in range(CLIENTS))))


def megabytes(process: subprocess.Popen) -> int:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process.pid)])) // 1024


def main(model: Path, corpus: Path, minutes: float, folder: Path) -> None:
    sentences = cycle(bondner.read_corpus(corpus))
    texts = [" ".join(s.text for s in islice(sentences, SENTENCES_A_TEXT)) for _ in range(TEXTS)]
    words = sum(len(text.split()) for text in texts)
    (file := folder / "texts.txt").write_text("\n".join(texts), "utf-8")
    options = "--split", "line", "--format", "documents", "-o", folder / "found.jsonl"
    start_up = measured(*BONDNER, "predict", model, "--text", "a", "-o", folder / "a.jsonl").seconds
    batch = words / (measured(*BONDNER, "predict", model, file, *options).seconds - start_up)
    with subprocess.Popen(
        [*BONDNER, "serve", model, "--port", "0"], stdout=-1, text=True
    ) as server:
        port = urlsplit(server.stdout.readline()).port
        start, answered, memory = time.perf_counter(), 0, []
        while not memory or time.perf_counter() - start < 60 * minutes:
            answered += asyncio.run(one_pass(port, texts))
            memory.append(megabytes(server))
        served = len(memory) * words / (time.perf_counter() - start)
        server.terminate()
    rows = [
        ["`predict`, words a second after start-up", f"{batch:,.0f}"],
        ["`serve`, words a second", f"{served:,.0f} ({served / batch:.0%})"],
        ["Requests answered", f"{answered:,} of {len(memory) * TEXTS:,}"],
        [f"Memory after {TEXTS:,} requests, and at the end", f"{memory[0]} MB, {memory[-1]} MB"],
    ]
    publish("speed.md", "serving", [f"{CLIENTS} clients, for {minutes:g} minutes", ""], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("corpus", type=Path, help="a CoNLL file")
    parser.add_argument("--minutes", type=float, default=10)
    chosen = parser.parse_args()
    with TemporaryDirectory() as scratch:
        main(chosen.model.resolve(), chosen.corpus, chosen.minutes, Path(scratch))
