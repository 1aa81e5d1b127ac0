"""What the endpoint is asked, and how its labels compare with a gazetteer's. All on loopback."""

import argparse
import gzip
import random
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import bondner
from benchmarks.common import percentages, publish
from benchmarks.tasks import TASKS
from bondner import LabelOptions, TypeSet, WikidataOptions
from tests.support import facts
from tests.support.servers import SparqlServer

SONG, CHEMICAL = 7366, 113145171
OFF = bondner.GuesserOptions("off")


def triples(data: Path, *names: str) -> bytes:
    return b"".join(gzip.decompress((data / "wikidata" / f"{n}.nt.gz").read_bytes()) for n in names)


def crowd(corpus: Path, size: int) -> bytes:
    """An obscure song for each common noun, and `size` more for each of the 30 commonest names."""
    words = Counter(token for own in bondner.read_corpus(corpus) for token in own.tokens)
    nouns = [word.title() for word in words if word.islower() and word.isalpha()]
    names = [
        word for word, _ in words.most_common() if word.istitle() and word.lower() not in words
    ]
    chance, titles = random.Random(0), enumerate(nouns + names[:30] * size, 200_000_000)
    songs = [
        facts.thing(n, title, SONG, chance.randrange(3) * (n < 200_000_000 + len(nouns)))
        for n, title in titles
    ]
    return facts.n_triples(songs).encode()


def through(
    server: SparqlServer, corpus: Path, types: str = "conll"
) -> tuple[bondner.Summary, bondner.Scores]:
    server.queries.clear()
    with TemporaryDirectory() as scratch:
        wikidata = WikidataOptions(server.url, "benchmark on loopback", Path(scratch, "c.db"))
        options = LabelOptions(
            sources=["wikidata"], builtin=False, types=TypeSet.load(types), wikidata=wikidata
        )
        summary = bondner.label(corpus, labels := Path(scratch, "l.jsonl"), options, guesser=OFF)
        return summary, bondner.evaluate(corpus, labels)


def from_file(corpus: Path, task: str, data: Path) -> bondner.Scores:
    options = TASKS[task].options(data)
    with TemporaryDirectory() as scratch:
        alone = LabelOptions(sources=options.sources[:1], builtin=False, types=options.types)
        bondner.label(corpus, labels := Path(scratch, "l.jsonl"), alone, guesser=OFF)
        return bondner.evaluate(corpus, labels)


def main(data: Path) -> None:
    conll, rows = TASKS["conll03"], []
    dev, cdr = conll.file(data, "dev"), data / "benchmarks" / "bc5cdr" / "dev.conll"

    def add(
        name: str, scores: bondner.Scores, server: SparqlServer | None = None, fetched: int = 0
    ) -> None:
        misc = percentages(scores.types["MISC"])["precision"] if "MISC" in scores.types else ""
        asked = ["", "", ""]
        if server:
            about_items = sum("wdt:P31 ?value BIND" in query for query in server.queries)
            asked = [f"{fetched:,}", len(server.queries), about_items]
        print(row := [name, percentages(scores)["f1"], misc, *asked], flush=True)
        rows.append(row)

    def ask(name: str, content: bytes, corpora: dict[str, Path], types: str = "conll") -> None:
        with SparqlServer(content) as server:
            for part, corpus in corpora.items():
                summary, scores = through(server, corpus, types)
                add(f"{part}, {name}", scores, server, summary.fetched)

    add("CoNLL03 dev, a gazetteer", from_file(dev, "conll03", data))
    plain, both = triples(data, "slice"), {"CoNLL03 dev": dev}
    ask("the endpoint", plain, both | {"CoNLL03 train": conll.file(data, "train.gold")})
    for size in (300, 3_000):
        ask(f"with {size:,} namesakes", plain + crowd(dev, size), both)
    add("BC5CDR dev, a gazetteer", from_file(cdr, "ncbi-disease", data))
    many = (
        f"<{facts.ENTITY}Q{300_000_000 + n}> <{facts.DIRECT}P31> <{facts.ENTITY}Q{CHEMICAL}> .\n"
        for n in range(1_100_000)
    )
    ask(
        "with 1.1 million more chemicals",
        triples(data, "slice", "biomedical") + "".join(many).encode(),
        {"BC5CDR dev": cdr},
        "biomedical",
    )
    header = ["Labels", "F1", "MISC precision", "Spellings", "Requests", "Of those, for facts"]
    publish("quality.md", "service", header, rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    main(parser.parse_args().data)
