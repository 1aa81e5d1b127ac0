"""A small world of Wikidata-like items, written as N-Triples or as a JSON dump.

It has what makes the live graph hard: namesakes, sitelink counts, `mul` labels,
disambiguation pages, family names, a P279 cycle and a bad edge above "human".
"""

import json
from dataclasses import dataclass, field

ENTITY = "http://www.wikidata.org/entity/"
DIRECT = "http://www.wikidata.org/prop/direct/"


@dataclass
class Thing:
    id: int
    label: str
    claims: dict
    sitelinks: int = 0
    aliases: tuple = ()
    language: str = "en"
    texts: dict = field(default_factory=dict)
    description: str = ""


def kind(id, label, *parents, description=""):
    return Thing(id, label, {279: parents}, description=description)


def thing(id, label, of, sitelinks=0, **more):
    return Thing(id, label, {31: (of,), **more.pop("claims", {})}, sitelinks, **more)


WORLD = [
    thing(1001, "Oslo", 9001, 200),
    thing(1002, "Oslo", 11424, 8),
    thing(1003, "Oslo", 4167410, 900),
    thing(1004, "Oslo", 101352, 1),
    thing(1005, "Ada Quill", 5, 12, language="mul", claims={106: (9003,)}),
    thing(1006, "Norway", 6256, 300, texts={1549: "Norwegian", 1813: "Norge"}),
    thing(1007, "Brindle", 486972, 10),
    thing(1008, "Brindle", 4830453, 9),
    thing(1009, "Starfall", 9004, 90),
    thing(1010, "Starfall", 486972, 2),
    thing(1011, "Larkfield", 3918, 30),
    thing(1012, "Harbour League", 7278, 5, aliases=("HL",)),
    thing(1013, "Back in Blue", 11424, 40),
    thing(1014, "São Paulo", 515, 150),
    thing(1015, 'The "Zed" Works', 4830453, 3),
    thing(1016, "Bo Tern", 5, 4),
    thing(1017, "Wien", 515, 250, language="de"),
    thing(1018, "Acme Inc.", 4830453, 7),
    thing(1019, "1906 harbour election", 40231, 2),
    thing(1020, "Marlow", 101352, 60),
    thing(1021, "Marlow", 486972, 3),
    kind(1022, "marsh fever", 9005),
    kind(5, "human", 43229),
    kind(9001, "port city", 9002),
    kind(9002, "harbour town", 9001, 515),
    kind(9003, "senator", 82955),
    kind(9004, "asteroid", 35120),
    kind(9005, "fever", 12136),
    kind(515, "city", 486972),
    kind(486972, "human settlement", 43229, 2221906),
    kind(6256, "country", 43229, 2221906),
    kind(3918, "university", 2221906, 2385804),
    kind(2385804, "educational institution", 43229),
    kind(4830453, "business", 43229),
    kind(7278, "political party", 43229, description="group that contests elections"),
]


def n_triples(things=WORLD):
    lines = []
    for item in things:

        def text(value, language=item.language):
            return f"{json.dumps(value)}@{language}"

        pairs = [("http://www.w3.org/2000/01/rdf-schema#label", text(item.label))]
        pairs += [("http://www.w3.org/2004/02/skos/core#altLabel", text(a)) for a in item.aliases]
        pairs += [(f"{DIRECT}P{p}", text(value)) for p, value in item.texts.items()]
        pairs += [(f"{DIRECT}P{p}", f"<{ENTITY}Q{v}>") for p, vs in item.claims.items() for v in vs]
        if item.description:
            pairs.append(("http://schema.org/description", text(item.description)))
        if item.sitelinks:
            count = f'"{item.sitelinks}"^^<http://www.w3.org/2001/XMLSchema#integer>'
            pairs.append(("http://wikiba.se/ontology#sitelinks", count))
        lines += [f"<{ENTITY}Q{item.id}> <{predicate}> {value} .\n" for predicate, value in pairs]
    return "".join(lines)


def statement(value, rank="normal"):
    if isinstance(value, int):
        value = {"entity-type": "item", "numeric-id": value, "id": f"Q{value}"}
    return {"mainsnak": {"snaktype": "value", "datavalue": {"value": value}}, "rank": rank}


def entity(item):
    def text(value):
        return {"language": item.language, "value": value}

    claims = {f"P{p}": list(map(statement, values)) for p, values in item.claims.items()}
    for p, value in item.texts.items():
        claims[f"P{p}"] = [statement({"text": value, "language": item.language})]
    return {
        "type": "item",
        "id": f"Q{item.id}",
        "labels": {item.language: text(item.label)},
        "descriptions": {item.language: text(item.description)} if item.description else [],
        "aliases": {item.language: list(map(text, item.aliases))},
        "claims": claims,
        "sitelinks": {f"w{n}wiki": {"title": item.label} for n in range(item.sitelinks)},
    }


def json_dump(entities=None):
    entities = list(map(entity, WORLD)) if entities is None else entities
    return "[\n" + ",\n".join(map(json.dumps, entities)) + "\n]\n"
