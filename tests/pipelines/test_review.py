"""The review page in a real browser, its table of decisions, and choosing what to correct."""

import json
import shutil
import socket
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
import requests
from playwright.sync_api import expect, sync_playwright

import bondner
from bondner import LabelOptions, Sentence, Span, Undecided
from pipelines.reviewing.decisions import Decision, Decisions
from pipelines.reviewing.server import serving
from tests.support.commands import start
from tests.support.toy import toy_sentences

TEXT = (
    "We saw Zorbak sing.\n" * 4 + "They met Vexa Tour in Oslo.\n" * 3 + "So ask Qwertz now.\n" * 2
)
MENDS = Path("mends.tsv")


@pytest.fixture
def labels(write):
    bondner.label(write("c.txt", TEXT), "l.jsonl", LabelOptions(candidates="shape"))
    return "l.jsonl"


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("no Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@contextmanager
def served(labels):
    with serving(labels, MENDS) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.port}/"
        server.shutdown()


@contextmanager
def opened(browser, labels):
    with served(labels) as url, browser.new_page() as page:
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(url)
        expect(page.locator("[aria-current]")).to_be_visible()
        yield page
        assert all(own.startswith(url) for own in asked)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_keys_decide_names_and_the_labeller_follows(browser, labels, found):
    with opened(browser, labels) as page:
        page.get_by_label("Another type").fill("rock band")
        press(page, "Enter")
        expect(page.locator("#settled")).to_have_text("4 of 12 mentions settled")
        press(page, "ArrowLeft", "2", "1", "u", "x", "a")
        expect(page.locator("#settled")).to_have_text("12 of 12 mentions settled")
    assert MENDS.read_text().splitlines()[1:] == [
        "Zorbak\trock_band\t\tZorbak",
        "Vexa\trock_band\t\tVexa Tour",
        "Qwertz\tO\t\tQwertz",
        "Oslo\tLOC\t\tOslo",
    ]
    text = "So ask Qwertz about Vexa Tour, not about Vexa Hall."
    assert found(text, MENDS) == ["Vexa/rock_band"]


def test_it_reopens_where_it_was_and_can_still_undo(browser, labels):
    with opened(browser, labels) as page:
        press(page, "x")
        expect(page.locator("[aria-current] b")).to_have_text("Vexa Tour")
    with opened(browser, labels) as page:
        expect(page.locator("[aria-current] b")).to_have_text("Vexa Tour")
        page.locator("[aria-current] span", has_text="Oslo").first.click()
        expect(page.locator("[aria-current] .inside", has_text="Oslo")).to_have_count(1)
        press(page, "u")
        expect(page.locator("[aria-current] b")).to_have_text("Zorbak")
    assert "Zorbak" not in MENDS.read_text()


def test_search_and_filter_among_many_names_and_text_stays_text(browser):
    markup = "<img src=x onerror=alert(1)>"
    names = [f"Name{n}" for n in range(2_000)]
    sentences = [Sentence.from_tokens([name], [Span(0, 1, "A")]) for name in names]
    odd = Sentence.from_tokens([markup, "=1+1"], [Span(0, 1, "<b>", "Q42"), Span(1, 2, "A")])
    bondner.write_labels([*sentences, odd], "l.jsonl")
    with opened(browser, "l.jsonl") as page:
        expect(page.locator("li")).to_have_count(25)
        page.select_option("#filter", "<b>")
        expect(page.locator("li b")).to_have_text([markup])
        expect(page.locator("li a")).to_have_attribute("href", "https://www.wikidata.org/wiki/Q42")
        assert page.locator("img").count() == 0
        page.select_option("#filter", "")
        page.fill("#search", "=1")
        expect(page.locator("li b")).to_have_text(["=1+1"])
        press(page, "Enter", "a")
        expect(page.locator("li.decided")).to_have_count(1)
    assert "\n'=1+1\tA" in MENDS.read_text()


def test_only_the_page_itself_may_post(labels):
    with served(labels) as url:
        token = requests.get(url).text.partition('"token" content="')[2].partition('"')[0]

        def status(**headers):
            choice = {"rank": 0, "type": "O"}
            return requests.post(f"{url}decide", json=choice, headers=headers).status_code

        signed = {"X-Token": token}
        assert status() == status(Origin="http://example.org", **signed) == 403
        assert status(Host="example.org", **signed) == 400
        assert not MENDS.exists()
        assert status(**signed) == 200


def test_a_kill_loses_nothing_and_mistakes_are_named(bondner, labels):
    with start("review", labels, "-o", MENDS, "--port", 0) as process:
        url = process.stdout.readline().strip()
        token = requests.get(url).text.partition('"token" content="')[2].partition('"')[0]
        requests.post(f"{url}decide", json={"rank": 0, "type": "X"}, headers={"X-Token": token})
        second = bondner("review", labels, "-o", MENDS, "--port", 0)
        process.kill()
    assert "another command is writing" in second.err
    assert "Zorbak\tX" in MENDS.read_text()
    assert "no such file" in bondner("review", "absent.jsonl", "-o", MENDS).err
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "is busy" in bondner("review", labels, "-o", MENDS, "--port", port).err


@pytest.mark.parametrize(
    "table", ["LOC\tOslo\nLOC\tLima\n", "Type\tName\tnote\nLOC\tOslo\tmine\nLOC\tLima\n"]
)
def test_rows_written_by_hand_survive(write, found, table):
    decisions = Decisions(write(MENDS, table.encode("utf-16")))
    decisions.decide(Decision("Oslo", "ORG", "", "Oslo"))
    assert found("in Oslo or Lima", MENDS) == ["Oslo/ORG", "Lima/LOC"]
    decisions.undo()
    assert found("in Oslo or Lima", MENDS) == ["Oslo/LOC", "Lima/LOC"]
    assert ("mine" in MENDS.read_text()) == ("mine" in table)
    write(MENDS, MENDS.read_text() + "LOC\tQuito\n")
    decisions.decide(Decision("Vexa", "ORG", "", "Vexa"))
    assert found("in Quito by Vexa", MENDS) == ["Quito/LOC", "Vexa/ORG"]


def test_suggest_gives_the_same_rows_and_open_ones_label_nothing(bondner, labels, found):
    assert bondner("suggest", "--labels", labels, "-o", MENDS).code == 0
    rows = [line.split("\t")[:3] for line in MENDS.read_text().splitlines()[1:]]
    assert rows == [
        ["Zorbak", "?", "4"],
        ["Vexa Tour", "?", "3"],
        ["Qwertz", "?", "2"],
        ["Oslo", "LOC", "3"],
    ]
    assert found("Zorbak in Oslo", MENDS) == ["Oslo/LOC"]


def test_suggest_with_a_model_omits_no_common_undecided_name(model, write):
    options = LabelOptions(candidates="shape")
    rows = bondner.suggest(model, write("c.txt", TEXT), MENDS, options)
    assert {row.term: row.count for row in rows}.items() >= {"Zorbak": 4, "Vexa Tour": 3}.items()


def test_phrases_are_offered_where_types_have_members_in_lower_case(write, terms):
    text = "We add saffron to the soup.\n" + "They like smoked paprika a lot.\n" * 3
    bondner.label(write("c.txt", text), "l.jsonl", LabelOptions(sources=[terms("saffron=SPICE")]))
    assert "paprika" in bondner.suggest_from_labels("l.jsonl", MENDS)[0].term


def test_a_sample_is_uncertain_varied_and_covers_rare_types(bondner):
    from bondner import write_labels

    def one(name, number, label=None):
        spans = [Span(1, 2, label)] if label else []
        plain = Sentence.from_tokens(["see", name, str(number)], spans)
        doubts = () if label else (Undecided(1, 2, "unknown"),)
        return Sentence(plain.text, plain.tokens, plain.starts, plain.spans, doubts)

    sure, doubtful = (
        [one(n, i, t) for i in range(30)] for n, t in (("Oslo", "LOC"), ("Vexa", None))
    )
    write_labels([*sure, *doubtful, one("Nobel", 0, "AWARD")], "l.jsonl")
    assert bondner("sample", "l.jsonl", "-n", 3, "-o", "tasks.json").code == 0
    tasks = json.loads(Path("tasks.json").read_text())
    filled = {t["data"]["tokens"][1]: len(t["predictions"][0]["result"]) for t in tasks}
    assert filled == {"Vexa": 0, "Oslo": 1, "Nobel": 1}


def test_a_sample_has_the_models_labels_and_no_finished_sentence(model):
    first, second = ({s.tokens: s for s in toy_sentences(9)}.popitem()[1], toy_sentences(1)[0])
    bondner.write_labels([Sentence.from_tokens(s.tokens) for s in (first, second)], "l.conll")
    bondner.write_labels([second], "g.conll")
    (chosen,) = bondner.sample("l.conll", "s.conll", model=model, gold="g.conll")
    assert [(s.start, s.label) for s in chosen.spans] == [(s.start, s.label) for s in first.spans]
