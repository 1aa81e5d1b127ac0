"""Postal addresses and codes."""

from values.kinds.spelling import DASH, Spelling, any_of

_WORD = rf"\p{{Lu}}[\p{{L}}\p{{M}}'’]*+(?:{DASH}\p{{L}}+){{0,3}}"
_HOUSE = r"\d{1,6}[A-Za-z]?"
_SHORT = "St Ave Rd Blvd Dr Ln Ct Pl Sq Hwy Pkwy Str"
_OPENERS = (
    "Rue Avenue Boulevard Chemin Allée Via Viale Piazza Corso Calle Avenida Avda Plaza Rua ul"
)
_ENDINGS = (
    "straße strasse str weg platz gasse allee straat laan gatan vägen gata veien vej gade katu tie"
)
_FLAT = r"(?:(?i:apt|apartment|suite|ste|unit|flat|floor|room)(?: ?\.)? ?#?\d+[A-Za-z]?)"
_BOX = r"(?:(?:P ?\.? ?O ?\.? )?Box \d+)"
_LETTERED_CODE = r"[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d|\d{4} [A-Z]{2}"
_CODE = rf"\d{{5}}{DASH}\d{{3,4}}|\d{{3}} \d\d|\d{{4,6}}"


def address(_: str) -> list[Spelling]:
    """From the street, an address runs on over names and numbers, to its postal code if any."""
    from faker.providers.address.en_US import Provider

    suffix = rf"(?:{any_of(Provider.street_suffixes)}|{any_of(_SHORT.split())}(?: ?\.)?)"
    name = rf"(?:(?:{_WORD}|\d+(?:st|nd|rd|th)|\p{{Ll}}{{1,3}}(?= \p{{Lu}})) )"
    numbers = rf"(?:{_HOUSE}(?: ?,)? ){{0,2}}"
    streets = (
        rf"{_HOUSE} {numbers}{name}{{1,4}}{suffix}(?!\p{{L}})(?: {_HOUSE}(?![\p{{L}}\d]))?",
        rf"{numbers}(?i:{any_of(_OPENERS.split())})(?: ?\.)? {name}{{1,4}}{_HOUSE}",
        rf"{_HOUSE} {numbers}(?i:{any_of(_OPENERS.split())})(?: ?\.)? {name}{{0,3}}{_WORD}",
        rf"{numbers}\p{{Lu}}\p{{L}}+{any_of(_ENDINGS.split())}(?: ?\.)? {_HOUSE}",
        rf"{numbers}{name}{{0,4}}{numbers}(?:{_FLAT}|{_BOX})",
    )
    part = rf"(?:(?: ?,)?\s+(?:{_FLAT}|{_BOX}|{_LETTERED_CODE}|{_CODE}|{_WORD}))"
    rest = rf"(?:{part}{{0,9}}(?: ?,)?\s+(?:{_LETTERED_CODE}|{_CODE})(?: {_WORD})?|{part}{{0,6}})"
    bare = rf"{_HOUSE} {numbers}(?=\p{{Lu}}){name}{{1,4}}{_HOUSE}"
    has_flat = rf"(?=(?:\S+\s+){{0,7}}{_FLAT})"
    return [
        (rf"{has_flat}{bare}{rest}", 0.9),
        (rf"(?=[\d\p{{Lu}}])(?:{'|'.join(streets)}){rest}", 0.85),
        (rf"{bare}{rest}", 0.6),
    ]


def postcode(_: str) -> list[Spelling]:
    return [
        (_LETTERED_CODE, 0.85),
        (rf"(?<=\p{{Lu}}\p{{L}}+(?: ?,)? )(?!(?:19|20)\d\d\b)(?:{_CODE})", 0.6),
        (_CODE, 0.25),
    ]
