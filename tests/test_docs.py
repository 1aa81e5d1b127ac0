"""The docs' commands work as typed, and their links and flags exist."""

import os
import re
import runpy
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest
from typer.main import get_command

from docs import reference
from pipelines.cli import app
from tests.support.examples import ROOT, run_shell_block

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def code(page, language):
    text = page.read_text("utf-8").replace("\\\n", "")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.fixture
def checkout(encoder):
    """The examples, and tiny models under the names that the docs give."""
    shutil.copytree(ROOT / "examples", "examples")
    shutil.copytree(encoder, "distilroberta-base")


def test_the_tutorial_runs(checkout, bondner):
    blocks = code(ROOT / "docs" / "tutorial.md", "sh")
    shown = "".join(run_shell_block(block, bondner) for block in blocks)
    assert "Q5119" in shown
    assert "Lisbon [19:25]: labelled capital" in shown
    assert os.path.exists("out/travel/model/bondner.json")


def test_the_source_on_the_labelling_page_runs(capsys):
    exec("\n".join(code(ROOT / "docs" / "labelling.md", "python")), {})
    assert "[('war and peace', 'title'), ('Oslo', 'LOC')]" in capsys.readouterr().out


def test_the_python_page_runs(checkout):
    Path("page.py").write_text("\n".join(code(ROOT / "docs" / "python.md", "python")))
    runpy.run_path("page.py")
    assert os.path.exists("out/python/report.html")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_and_flags_exist(page):
    for line in re.findall(r"^bondner (.*)", "".join(code(page, "sh")), re.MULTILINE):
        command, words = get_command(app), shlex.split(line, comments=True)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        flags = {flag for parameter in command.params for flag in parameter.opts}
        assert {word for word in words if re.match("--?[a-z]", word)} <= flags, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / (file or page.name)
        assert target.exists()
        headings = (
            re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE) if anchor else []
        )
        assert not anchor or anchor in [
            re.sub(r"\W+", "-", text.lower()).strip("-") for text in headings
        ]


def test_the_reference_is_current_and_explains_every_public_parameter():
    for name, thing in reference.public():
        assert [p.name for p in reference.parameters(thing)] == list(reference.explained(thing)), (
            name
        )
    assert reference.PAGE.read_text("utf-8") == reference.page(), "run python -m docs.reference"


def test_the_light_install_is_the_same_package_with_fewer_needs():
    whole, light = (
        tomllib.loads((ROOT / f / "pyproject.toml").read_text("utf-8")) for f in (".", "light")
    )
    wheels = [project["tool"]["hatch"]["build"]["targets"]["wheel"] for project in (whole, light)]
    assert set(wheels[1]["force-include"].values()) == set(wheels[0]["only-include"]) - {
        "bondner_spacy.py"
    }
    needs = {*whole["project"]["dependencies"], *whole["project"]["optional-dependencies"]["onnx"]}
    assert set(light["project"]["dependencies"]) - needs == {"phonenumberslite>=9"}
    assert light["project"]["version"] == whole["project"]["version"]
