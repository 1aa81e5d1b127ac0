"""The studio in a real browser, with real keys and clicks."""

import shlex
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
import requests
from playwright.sync_api import expect

from bondner import (
    GuesserOptions,
    LabelOptions,
    ReadOptions,
    Sentence,
    Span,
    TrainingConfig,
    TypeSet,
    read_labels,
    write_labels,
)
from ner import estimate_change
from pipelines.studio.project import Project
from pipelines.studio.server import serving
from tests.support.browsing import press
from tests.support.commands import start
from tests.support.oracles import CORPUS, use_as_default_models
from tests.support.toy import PEOPLE, PLACES, toy_sentences

TYPES = "# Mine\n[types.who]\nexamples = {}\n\n[types.where]  # Cities\nexamples = {}\n"


@pytest.fixture
def studio(browser, write):
    @contextmanager
    def studio(lines, types, view="types", guesser=None, config=None):
        write("corpus.txt", "\n".join(lines))
        options = LabelOptions(types=TypeSet.load(types), candidates="shape", builtin=False)
        project = Project(
            folder=Path("out"),
            corpus=["corpus.txt"],
            options=options,
            guesser=guesser or GuesserOptions("off"),
            config=config or TrainingConfig(),
            reading=ReadOptions(),
            device="cpu",
        )
        with serving(project) as server, browser.new_page() as page:
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            errors = []
            page.on("pageerror", errors.append)
            page.goto(f"http://127.0.0.1:{server.port}/#{view}")
            yield page
            server.shutdown()
            assert not errors

    return studio


def marks(page, where, type):
    return page.locator(f"{where} mark[data-type={type}]")


def word(page, where, text):
    return page.locator(f"{where} .word").get_by_text(text, exact=True).first


def test_types_are_written_and_seen_at_once(studio, write):
    lines = ["We met Bo Tern in Lima.", "Ticket T-17 is <b>late</b> for Ada Quill.", "So Lima won."]
    with studio(lines, write("t.toml", TYPES.format(["Bo Tern"], ["Lima"]))) as page:
        expect(marks(page, "#preview", "where")).to_have_count(2)
        page.get_by_label("A new type").click()
        page.keyboard.type("ticket\n")
        card = page.get_by_role("group", name="ticket")
        card.get_by_text("Kind, patterns").click()
        page.get_by_label("patterns of ticket").click()
        page.keyboard.type(r"T-(\d+")
        expect(page.locator("#error")).to_contain_text("The patterns of ticket was not saved")
        page.keyboard.type(")")
        expect(marks(page, "#preview", "ticket")).to_have_text("T-17")

        word(page, "#preview", "Ada").drag_to(word(page, "#preview", "Quill"))
        press(page, "1")
        expect(marks(page, "#preview", "who")).to_have_count(2)
        card = page.get_by_role("group", name="where")
        card.get_by_role("button", name="Lima 2").click()
        expect(card).to_contain_text("from examples")
        card.get_by_role("button", name="Block").click()
        expect(card).to_contain_text("0 found")

        page.get_by_label("A sentence to try").click()
        page.keyboard.type("We ask Ada Quill about T-9.")
        expect(page.locator("#tried mark")).to_have_text(["Ada Quill", "T-9"])
        assert page.locator("#preview b").count() == 0
    types, written = TypeSet.load("out/types.toml").types, Path("out/types.toml").read_text()
    assert (types["who"].examples, types["where"].block) == (("Bo Tern", "Ada Quill"), ("Lima",))
    assert "# Mine" in written
    assert "# Cities" in written


def test_the_warm_models_type_what_is_only_described(studio, oracles, monkeypatch):
    use_as_default_models(oracles, monkeypatch)
    with studio(CORPUS, "band, film", guesser=GuesserOptions()) as page:
        expect(marks(page, "#preview", "band").get_by_text("Zorbak")).to_have_count(2)
        page.on("dialog", lambda dialog: dialog.accept())
        page.get_by_role("group", name="film").get_by_role("button", name="Remove").click()
        expect(marks(page, "#preview", "film")).to_have_count(0)
    assert "# [types.film]" in Path("out/types.toml").read_text()


def test_two_tabs_and_a_hand_edit_lose_nothing(studio, browser, write):
    with (
        studio(["We saw Lima."], write("t.toml", TYPES.format([], []))) as page,
        browser.new_page() as other,
    ):
        file = Path("out/types.toml")
        other.goto(page.url)
        expect(other.get_by_label("examples of where")).to_be_visible()
        other.route("**/state", lambda route: route.abort())
        write(
            file,
            file.read_text().replace("# Cities\nexamples = []", '# Towns\nexamples = ["Lima"]'),
        )
        expect(marks(page, "#preview", "where")).to_have_text("Lima")
        other.get_by_label("examples of where").click()
        other.keyboard.type("Oslo")
        expect(other.locator("#error")).to_contain_text("changed in another tab or in the file")
        other.get_by_label("description of who").click()
        other.keyboard.type("A person")
        expect(page.get_by_label("description of who")).to_have_value("A person")
        assert TypeSet.load(file).types["where"].examples == ("Lima",)
        write(file, broken := file.read_text() + "oops")
        expect(page.locator("#fault")).to_contain_text("not valid TOML")
        page.get_by_label("A new type").click()
        page.keyboard.type("what\n")
        expect(page.locator("#error")).to_contain_text("what was not added")
        assert file.read_text() == broken


def test_names_and_sentences_are_corrected_by_keys_alone_or_by_mouse(studio, write):
    lines = ["We met Bo Tern in Lima today"]
    with studio(lines, write("t.toml", TYPES.format(["Lima"], [])), "names") as page:
        expect(page.locator("#names [aria-current] b")).to_have_text("Bo Tern")
        press(page, "1")
        expect(page.locator("li.decided")).to_have_count(1)
        page.get_by_role("link", name="Types").click()
        expect(marks(page, "#preview", "who")).to_have_count(2)
        page.get_by_role("link", name="Sentences").click()
        expect(marks(page, "#editor", "who")).to_have_count(2)
        press(page, "ArrowDown", "ArrowDown", "Shift+ArrowRight", "2", "Enter")
        expect(page.locator("#corrected")).to_contain_text("1 corrected")
        (gold,) = read_labels("out/gold.jsonl")
        assert gold.spans == (Span(2, 4, "who"), Span(5, 7, "where"))
        page.get_by_role("button", name="Undo the last").click()
        word(page, "#editor", "Tern").click()
        page.get_by_role("button", name="No entity").click()
        page.get_by_role("button", name="Save and go on").click()
        expect(page.locator("#editor")).to_contain_text("Every sentence")
    assert [s.spans for s in read_labels("out/gold.jsonl")] == [(Span(5, 7, "where"),)]


def test_a_teachers_disagreements_come_first(studio, write):
    lines = [f"Bo Tern left on day {n}" for n in range(5)]
    taught = Sentence.from_tokens(lines[3].split(), [Span(4, 6, "where")])
    write(
        "out/runs/1/studio.json",
        '{"arguments": [], "directory": "", "started": "", "corrections": 0}',
    )
    write_labels(
        [Sentence(taught.text, taught.tokens, taught.starts, taught.spans, teacher="taught")],
        "out/runs/1/labels.jsonl",
    )
    guesser = GuesserOptions("off", answers="answers.jsonl")
    with studio(
        lines, write("t.toml", TYPES.format(["Bo Tern"], [])), "sentences", guesser
    ) as page:
        expect(marks(page, "#editor", "where")).to_have_text("day 3")
        expect(page.locator("#origin")).to_contain_text("teacher disagrees")


def test_runs_are_trained_stopped_continued_and_compared(studio, write, encoder, bondner):
    lines = list(dict.fromkeys(sentence.text for sentence in toy_sentences(200)))
    config = TrainingConfig(encoder=encoder, max_steps=90)
    with studio(
        lines, write("t.toml", TYPES.format(PEOPLE, PLACES)), "runs", config=config
    ) as page:
        page.get_by_role("button", name="Train", exact=True).click()
        page.get_by_role("button", name="Stop").click()
        page.get_by_role("button", name="Resume").click()
        expect(page.locator("#using")).to_contain_text(
            "bondner serve out/runs/1/fast", timeout=200_000
        )
        page.get_by_role("link", name="Sentences").click()
        expect(page.locator("#origin")).to_have_text("These are the labels of run 1.")
        press(page, *["Enter"] * 5)
        expect(page.locator("#corrected")).to_contain_text("5 corrected, of which 1 are held out")
        page.get_by_role("link", name="Runs").click()
        page.get_by_role("button", name="Continue from run 1").click()
        page.get_by_role("button", name="Compare").click(timeout=200_000)
        expect(page.locator("#comparison")).to_contain_text("on 1 held-out corrections")
        expect(page.locator("#runs").get_by_text("F1 ")).to_have_count(2)
        command = shlex.split(page.locator("#command-1 pre").text_content())
    assert bondner(*command[1:]).err.count("up to date") == 2
    shown = bondner("compare", "out/runs/1", "out/runs/2").out
    assert "F1 on 1 gold sentences" in shown
    assert f"Lost in {len(lines)} sentences" in shown


def test_compare_lists_what_is_gained_and_lost(bondner, model, encoder):
    swapped = [
        Sentence.from_tokens(s.tokens, [p for p in s.spans if p.label == "PER"])
        for s in toy_sentences(200)
    ]
    write_labels(swapped, "people.conll")
    bondner("train", "people.conll", "-o", "people", "--encoder", encoder, "--method", "stage1")
    write_labels(
        [
            Sentence.from_tokens(
                ["Bo", "Tern", "visited", "Lima", "."], [Span(0, 2, "PER"), Span(3, 4, "LOC")]
            )
        ],
        "g.conll",
    )
    shown = " ".join(bondner("compare", model, "people", "--gold", "g.conll").out.split())
    assert "change -33.3" in shown
    assert shown.endswith("Gained in 1 sentences: 0 Lost in 1 sentences: 1 Lima LOC 1")


def test_a_change_has_no_margin_from_mistakes_that_both_taggers_share():
    right, wrong = (Sentence.from_tokens("ab", [Span(n, n + 1, "X")]) for n in range(2))
    pairs = [(right, right), (right, wrong)] * 50
    change = estimate_change(pairs, pairs)
    assert (change.f1, change.margin) == (0, 3 / 200)


def test_a_kill_loses_nothing_and_the_studio_is_not_its_own_corpus(bondner, write):
    write("texts/a.txt", "We saw Lima.")
    command = (
        "studio",
        "texts",
        "-o",
        "texts/out",
        "--types",
        "city, dish",
        "--guesser",
        "off",
        "--port",
        0,
    )
    for _ in range(2):
        with start(*command) as process:
            url = process.stdout.readline().strip()
            token = requests.get(url).text.partition('"token" content="')[2].partition('"')[0]
            state = requests.post(f"{url}state", json={}, headers={"X-Token": token}).json()
            example = {"type": "city", "key": "examples", "text": "Lima"}
            assert requests.post(f"{url}types/list", json=example).status_code == 403
            requests.post(f"{url}types/list", json=example, headers={"X-Token": token})
            assert "another command is writing" in bondner(*command).err
            process.kill()
    assert state["types"]["city"]["examples"] == ["Lima"]
    assert state["command"].startswith("bondner label texts/a.txt --types")
