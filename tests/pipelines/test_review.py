"""The review page in a real browser, its table of decisions, and choosing what to correct."""

import json
import socket
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
import requests
from playwright.sync_api import expect

import bondner
from bondner import LabelOptions, Sentence, Span, Undecided
from pipelines.names import ranked_names
from pipelines.reviewing.decisions import Decision, Decisions
from pipelines.reviewing.server import serving
from pipelines.reviewing.session import Choice, ReviewSession, View
from tests.support.browsing import press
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


def test_keys_decide_names_and_the_labeller_follows(browser, labels, found):
    with opened(browser, labels) as page:
        press(page, "n")
        expect(page.get_by_label("Another type")).to_be_focused()
        page.keyboard.type("rock band")
        press(page, "Enter")
        expect(page.get_by_text("That is a new type")).to_be_visible()
        press(page, "Enter")
        expect(page.locator("#settled")).to_have_text("4 of 12 mentions settled")
        press(page, "ArrowLeft", "5", "1", "u", "x", "a")
        expect(page.locator("#settled")).to_have_text("12 of 12 mentions settled")
    assert MENDS.read_text().splitlines()[1:] == [
        "Zorbak\trock_band\t\tZorbak",
        "Vexa\trock_band\t\tVexa Tour",
        "Qwertz\tO\t\tQwertz",
        "Oslo\tLOC\t\tOslo",
    ]
    text = "So ask Qwertz about Vexa Tour, not about Vexa Hall."
    assert found(text, MENDS) == ["Vexa/rock_band"]


def test_it_reopens_where_it_was_and_undoes_only_its_own_decisions(browser, labels, write):
    write(MENDS, "term\ttype\tfound as\nZorbak\tO\tZorbak\n")
    with opened(browser, labels) as page, browser.new_page() as other:
        other.goto(page.url)
        expect(other.locator("[aria-current] b")).to_have_text("Vexa Tour")
        press(page, "u", "1")
        expect(page.locator("li.decided")).to_have_count(2)
        press(other, "2")
        expect(other.locator("#error")).to_contain_text("has meanwhile become PER")
        press(other, "ArrowDown", "x")
        expect(other.locator("li.decided")).to_have_count(3)
        write(MENDS, MENDS.read_text() + "Quito\tLOC\n")
        page.reload()
        press(page, "u", "u")
        expect(page.locator("li.decided")).to_have_count(2)
    terms = [line.split("\t")[0] for line in MENDS.read_text().splitlines()[1:]]
    assert terms == ["Zorbak", "Qwertz", "Quito"]


def test_a_decided_name_keeps_its_borders_and_type_and_a_double_click_is_one(browser, labels):
    with opened(browser, labels) as page:
        page.get_by_role("button", name="Reject").dblclick(delay=50)
        expect(page.locator("[aria-current] b")).to_have_text("Vexa Tour")
        page.locator("[aria-current] span", has_text="Tour").first.click()
        press(page, "1", "ArrowUp", "2", "ArrowUp", "Enter")
        expect(page.locator("[aria-current] b")).to_have_text(["Qwertz"])
        expect(page.locator("li.decided .type")).to_have_text(["no entity", "ORG"])
    assert MENDS.read_text().splitlines()[1:] == ["Zorbak\tO\t\tZorbak", "Vexa\tORG\t\tVexa Tour"]


def test_a_server_that_has_stopped_is_shown_on_the_screen(browser, labels):
    with browser.new_page(viewport={"width": 400, "height": 300}) as page:
        with served(labels) as url:
            page.goto(url)
            press(page, "ArrowDown", "ArrowDown", "ArrowDown")
            expect(page.locator("[aria-current] b")).to_have_text("Oslo")
        page.route("**/decide", lambda route: route.abort())
        press(page, "x")
        expect(page.locator("#error")).to_contain_text("“Oslo” was not saved")
        expect(page.locator("#error")).to_be_in_viewport()


def session_for(*texts):
    """The first word of each text is a name."""
    sentences = [Sentence.from_tokens(text.split(), [Span(0, 1, "A")]) for text in texts]
    session = ReviewSession(Decisions(MENDS))
    session.show(ranked_names((sentence, None) for sentence in sentences), ["B", "A"])
    return session


def test_a_decision_harms_no_other_row(write, found):
    write(MENDS, "term\ttype\tfound as\napple\tB\nIntel 80286\tA\tIntel\nVexa\tA\tBig Vexa\n")
    session = session_for("Apple sells", "Intel sells", "Vexa sings")
    session.decide(Choice("Apple", "O"))
    session.decide(Choice("Intel", "B"))
    session.decide(Choice("Vexa", "B", seen=("Vexa", "A")))
    text = "An apple, not Apple, for Intel, its Intel 80286 and Big Vexa."
    assert found(text, MENDS) == ["apple/B", "Intel/B", "Intel 80286/A", "Vexa/B"]


def test_borders_that_move_off_a_name_label_that_very_sentence(write, found):
    write(MENDS, "term\ttype\tfound as\nIntel 80286\tchip\tMHz Intel\n")
    assert found("It has a 12 MHz Intel 80286 inside.", MENDS) == ["Intel 80286/chip"]


def test_search_prefers_the_name_itself_and_suggested_rows_are_open(write):
    write(MENDS, "term\ttype\twhy\nWordNet\tA\tlabelled by the file\n")
    page = session_for("WordNet-based x", "WordNet-based y", "WordNet z").page(View("wordnet"))
    assert (page["rows"][page["place"]]["text"], page["settled"]) == ("WordNet", 0)
    assert page["types"] == ["B", "A"]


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
            choice = {"name": "Zorbak", "type": "O"}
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
        requests.post(
            f"{url}decide", json={"name": "Zorbak", "type": "X"}, headers={"X-Token": token}
        )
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
    change = decisions.decide(Decision("Oslo", "ORG", "", "Oslo"))
    assert ("mine" in MENDS.read_text()) == ("mine" in table)
    assert found("in Oslo or Lima", MENDS) == ["Oslo/ORG", "Lima/LOC"]
    decisions.undo(change)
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


def test_phrases_are_offered_and_the_report_names_a_type_that_has_no_label_yet(write):
    options = LabelOptions(types=bondner.TypeSet.load("spice, city"))
    text = write("c.txt", "They like smoked paprika a lot.")
    bondner.label(text, "l.jsonl", options, guesser=bondner.GuesserOptions("off"))
    assert "paprika" in bondner.suggest_from_labels("l.jsonl", MENDS)[0].term
    bondner.write_report("l.jsonl", "report.html")
    assert "Give spice, city examples" in Path("report.html").read_text()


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
