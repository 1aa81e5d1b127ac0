import json

import pytest

from corpora import BondnerError
from gazetteers import EntityType, TypeSet, search_wikidata
from gazetteers.lookup.taxonomy import Taxonomy
from gazetteers.sources.termlists import read_term_table
from tests.support import facts
from tests.support.servers import Reply, Server


@pytest.mark.parametrize(
    ("name", "count"),
    [("conll", 4), ("wnut", 10), ("ontonotes", 18), ("biomedical", 2), ("politics", 9)],
)
def test_presets_load(name, count):
    assert len(TypeSet.load(name).types) == count


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('instanceof = ["Q5"]', "unknown key `instanceof`; did you mean `instance_of`"),
        ('instance_of = ["5"]', "'5' is not a Q-id"),
        ('instance_of = "Q5"', "Expected `array`"),
        ('where = { occupation = ["Q5"] }', "'occupation' is not a P-id"),
        ('match = "everywhere"', "everywhere"),
        ('terms = ["missing.txt"]', "does not exist"),
        ("patterns = ['(']", "bad pattern"),
        ('extends = "conll.XYZ"', "not a preset's type"),
    ],
)
def test_a_mistake_is_placed(write, line, message):
    path = write("t.toml", f'[types.a]\ninstance_of = ["Q1"]\n\n[types.b]\n{line}\n')
    with pytest.raises(BondnerError, match=rf"t.toml, line 5: in \[types.b\]: .*{message}"):
        TypeSet.load(path)


def test_the_most_direct_type_wins_then_the_first_and_exclude_overrules(write):
    toml = '[types.far]\ninstance_of=["Q30"]\n[types.near]\ninstance_of=["Q20"]\nexclude=["Q40"]\n'
    toml += '[types.twin]\ninstance_of=["Q20"]\nexclude=["Q40"]'
    parents = {10: [20], 20: [30, 10]}
    taxonomy = Taxonomy(TypeSet.load(write("t.toml", toml)), lambda c: parents.get(c, []))
    assert taxonomy.classify(1, [(31, 10)]).type == "near"
    assert taxonomy.classify(1, [(31, 10), (31, 40)]).type == "far"


def test_term_lists_lie_relative_to_the_type_set(write, found):
    write("set/ills.txt", "cold\nflu\ncommon cold\n")
    types = TypeSet.load(write("set/t.toml", '[types.ill]\nterms=["ills.txt"]\nblock=["cold"]'))
    assert found("a cold, flu, the common cold", types=types) == ["flu/ill", "common cold/ill"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.tsv", "Oslo\tLOC\nAda Quill\tPER\n"),
        ("t.tsv", "My list\n\nOslo\tLOC.\tx\nAda Quill\x00\tPER\ty\n"),
        ("t.tsv", "LOC\tOslo\n\nPER\tAda  Quill"),
        ("t.csv", "My list\nType;Term;Note\nloc;Oslo;x\n;;\nPer;Ada\u00a0Quill;y\n"),
        ("t.csv", 'name,label\r\nOslo , LOC\r\n"Ada\nQuill",PER\r\n'.encode("utf-16")),
    ],
)
def test_term_tables(write, name, content):
    terms = read_term_table(write(name, content), TypeSet.load("conll"))
    assert [(term.name, term.type) for term in terms] == [("Oslo", "LOC"), ("Ada Quill", "PER")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("aspirin,drug\nflu,disease\n", "line 1: cannot tell which column"),
        ("term,type\nOslo,LOC\nParis, Texas,LOC\n", "line 3: too many cells"),
        ("term,type\nOslo,\n", "line 2: the row needs a term and a type"),
        ("term,type\n" + "x" * 2000 + ",LOC", "line 2: the term is longer"),
        ("Oslo\nLima\n", "TYPE=FILE"),
    ],
    ids=range(5),
)
def test_a_bad_term_table_is_named(write, content, message):
    with pytest.raises(BondnerError, match=message):
        list(read_term_table(write("t.csv", content), TypeSet()))


def test_search_waits_out_maxlag(pauses):
    hit = {"id": "Q7278", "label": "political party", "description": "a group"}
    replies = [
        Reply(200, b'{"error": {"code": "maxlag"}}', {"Retry-After": 5}),
        Reply(200, json.dumps({"search": [hit]}).encode()),
    ]
    with Server(lambda request: replies.pop(0)) as server:
        items = search_wikidata("party", api=server.url)
    assert items == [(7278, None, "political party", "a group")]
    assert pauses == [5]
    assert "maxlag" not in server.requests[0].path


def test_names_with_commas_are_a_type_set():
    types = TypeSet.load(" dish, music  genre,Person,").types
    assert list(types) == ["dish", "music_genre", "Person"]
    assert (types["music_genre"].description, types["Person"].person) == ("music genre", True)


def test_examples_are_the_users_own_terms(found):
    types = TypeSet({"dish": EntityType(examples=("fried rice",))})
    assert found("Fried rice is hot.", "builtin", types=types) == ["Fried rice/dish"]


def test_a_draft_is_a_type_set_that_works(bondner, write, found):
    dump = write("world.nt", facts.n_triples())
    draft = bondner("types", "new", "port city", 'a"b', "--kb", dump).out
    assert "Oslo" in draft
    types = TypeSet.load(write("draft.toml", draft))
    assert list(types.types) == ["port_city", 'a"b']
    assert found("We left Oslo.", dump, types=types) == ["Oslo/port_city"]


def test_a_draft_excludes_a_large_foreign_branch(bondner, write, found):
    entity, direct = (
        "<http://www.wikidata.org/entity/Q{}>".format,
        "http://www.wikidata.org/prop/direct",
    )
    names = {70: "firm", 71: "town firm", 80: "Zorvex", 81: "Brillo", 82: "Vesk"}
    claims = [
        (71, 279, 70),
        (71, 279, 486972),
        (80, 31, 70),
        (81, 31, 70),
        (82, 31, 71),
        (70, 279, 1),
    ]
    lines = [f"{entity(item)} <{direct}/P{key}> {entity(value)} ." for item, key, value in claims]
    label = "<http://www.w3.org/2000/01/rdf-schema#label>"
    lines += [f'{entity(item)} {label} "{name}"@en .' for item, name in names.items()]
    dump = write("d.nt", "\n".join(sorted(lines)) + "\n")
    draft = bondner("types", "new", "firm", "--kb", dump).out
    types = TypeSet.load(write("draft.toml", draft))
    assert found("We left Zorvex for Vesk.", dump, types=types) == ["Zorvex/firm"]


def test_a_draft_from_the_service(bondner, server):
    hits = b'{"search": [{"id": "Q1"}, {"id": "Q9001", "label": "port city"}]}'
    with Server(lambda _: Reply(200, hits)) as api:
        flags = "--kb", "wikidata", "--api", api.url, "--endpoint", server.url
        draft = bondner("types", "new", "port", *flags).out
    assert '\ninstance_of = ["Q9001"]  # port city\n#   Members, such as Oslo' in draft
