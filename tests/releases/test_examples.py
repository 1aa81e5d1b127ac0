"""The examples in the latest release's user docs still run."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
import spacy

import bondner as package
from tests.support.examples import ROOT, run_shell_block
from tests.support.oracles import use_as_default_models
from tests.support.toy import PLACES, toy_sentences

TEXT = (Path(__file__).parent / "7740152" / "examples.txt").read_text("utf-8")
PAGES = dict(re.findall(r"^# (\S+\.md)\n(.*?)(?=^# \S+\.md$|\Z)", TEXT, re.DOTALL | re.MULTILINE))
# These serve until they are stopped, or need a service. Other tests run them.
ELSEWHERE = ("review", "--kb wikidata", "--ray", "--guesser http", "latest-all", "politics.db")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page].replace("\\\n", ""), re.DOTALL)


@pytest.fixture(autouse=True)
def _files_that_the_docs_assume(write, encoder, model, oracles, monkeypatch):
    shutil.copytree(ROOT / "examples", "examples")
    for name in ("distilroberta-base", "roberta-base", "FacebookAI/xlm-roberta-base"):
        shutil.copytree(encoder, name)
    shutil.copytree(encoder, "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
    use_as_default_models(oracles, monkeypatch)
    sentences = toy_sentences(30)
    for name in ("corpus.txt", "news.txt"):
        write(name, "\n".join(sentence.text for sentence in sentences))
    write("tickets.csv", f"id,text\n1,We left {PLACES[0]}.\n")
    for name in ("gold.conll", "predicted.conll"):
        package.write_labels(sentences, name)


def run_page(page, bondner):
    for block in blocks(page, "sh"):
        # The tiny models know no ingredient. tests/quality labels that text with the real ones.
        block = block.replace("run examples/kitchen", "run --allow-empty-types examples/kitchen")
        lines = block.splitlines(keepends=True)
        usable = (line for line in lines if not line.startswith("make") and not _is_elsewhere(line))
        run_shell_block("".join(usable), bondner)


def _is_elsewhere(line):
    return any(words in line for words in ELSEWHERE)


@pytest.mark.parametrize("page", ["README.md", "tutorial.md", "training.md", "guesser.md"])
def test_a_page_of_commands_runs(page, bondner):
    if page == "training.md":
        package.write_labels(toy_sentences(30), "labels.jsonl")
    run_page(page, bondner)
    assert [*Path().glob("out/**/bondner.json"), *Path().glob("labels.jsonl")]


def test_the_pages_that_use_a_tagger_run(bondner, model):
    shutil.copytree(model, "out/model")
    package.build_gazetteer("all.db", ["examples/places.nt"])
    run_page("files.md", bondner)
    run_page("deploying.md", bondner)
    names = {"bondner": package, "spacy": spacy, "texts": ["We left Oslo."]}
    exec("\n".join(blocks("deploying.md", "python") + blocks("python.md", "python")), names)
    assert Path("out/fast/model.onnx").exists()
    assert Path("out/python/report.html").exists()


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")])
def test_every_command_is_still_understood(page):
    from typer.main import get_command

    from pipelines.cli import app

    for line in re.findall(r"\bbondner ([a-z].*)", "".join(blocks(page, "sh"))):
        command, words = get_command(app), shlex.split(line, comments=True)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        assert not command.make_context(line, words).args


def test_the_type_sets_load(write):
    tables = [text for page in PAGES for text in blocks(page, "toml") if "[types." in text]
    write("diseases.txt", "flu")
    assert all(package.TypeSet.load(write("t.toml", text)).types for text in tables)
