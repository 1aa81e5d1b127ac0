"""Numbers, and what they count. Currencies and units are CLDR's, through Babel."""

from values.kinds.spelling import DASH, Spelling, any_of, locale_of

_FRACTION = r"(?:\d+ ?[/⁄] ?\d+|[¼-¾⅐-⅞])"
_FIGURES = rf"(?:(?:\d+ ?)?[¼-¾⅐-⅞]|(?:\d+ )?{_FRACTION}|\d+(?:[.,]\d+)*|\.\d+)"
_WORDS = (
    r"(?i:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven"
    r"|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:-\w+)?|half|dozen)"
)
_SCALE = r"(?: (?:hundred|thousand|[mb]illion|trillion))*"
_NUMBER = rf"(?:(?:{_FIGURES}(?:{DASH}{_FIGURES})?|{_WORDS}){_SCALE})"
_AMOUNT = rf"(?:\d{{1,3}}(?:[\u00a0\u202f]\d\d\d)+(?:,\d\d)?|\d+(?:[.,]\d+)*)(?:[kKmM]|bn)?{_SCALE}"
_COMMON_CURRENCIES = ("USD", "EUR", "GBP", "JPY", "CNY", "INR", "CHF", "SEK", "RUB", "MXN")
# As words, these are seldom currencies or units.
_NO_CODES = {"ALL", "TOP", "TRY", "CUP", "PHP", "SOS", "MAD", "BOB", "GEL", "PEN", "AMD", "MOP"}
_NO_UNITS = {"in", "to", "a", "at", "as", "am", "an", "or", "on", "of", "per", "by", "is", "it"}


def money(language: str) -> list[Spelling]:
    from babel.numbers import get_currency_name, list_currencies

    locale = locale_of(language)
    names = (get_currency_name(code, n, locale) for code in _COMMON_CURRENCIES for n in (1, 2))
    word = any_of([*(name.split()[-1] for name in names), "cents", "kr", "zł"])
    sign = rf"(?:(?:[A-Z]{{1,2}})?\p{{Sc}}|{any_of(list_currencies() - _NO_CODES)})"
    return [
        (rf"{sign} ?{_AMOUNT}|{_AMOUNT} ?{sign}", 1),
        (rf"(?:{_AMOUNT}|{_WORDS}{_SCALE}) (?i:{word})", 0.8),
    ]


def percent(_: str) -> list[Spelling]:
    return [(rf"{_NUMBER} ?(?:%|(?i:per ?cent))", 1)]


def number(_: str) -> list[Spelling]:
    return [(rf"(?=[\d.¼-¾⅐-⅞]){_NUMBER}", 0.85), (_NUMBER, 0.6)]


def quantity(language: str) -> list[Spelling]:
    return [(rf"{_NUMBER}(?: ?|{DASH}){_unit(language)}", 0.85), (_NUMBER, 0.4)]


def unit(language: str) -> list[Spelling]:
    return [
        (rf"(?<=[\d¼-¾⅐-⅞](?: \))?(?: |{DASH})){_unit(language)}", 0.9),
        (rf"(?=\p{{L}}{{3}}){_unit(language)}", 0.45),
    ]


def age(_: str) -> list[Spelling]:
    years = r"(?P<value>1[01]\d|[1-9]?\d)"
    return [
        (rf"{years}(?i:(?: |{DASH})(?:(?:years?|yrs?)(?: |{DASH})old|years of age)| ?y/?o)", 0.9),
        (rf"(?i:aged?(?: of| is| ?:)?|turn(?:ed|s|ing)?|I(?: am| ?['’]m)) {years}", 0.8),
        (years, 0.15),
    ]


def _unit(language: str) -> str:
    from babel.units import format_unit

    locales = [locale_of(language), *[locale_of("en").parse("en_GB")] * language.startswith("en")]
    names = {
        str(format_unit(count, name, length, "", locale)).lstrip("12").strip().rstrip(".")
        for locale in locales
        for name in map(str, locale.unit_display_names)
        if not name.endswith("-jp")
        for length in ("long", "short")
        for count in (1, 2)
    }
    names |= {f"{name}s" for name in names if name.isascii() and name.isalpha() and len(name) > 1}
    return f"(?i:{any_of(name for name in names - _NO_UNITS if name[:1].isalpha() or '°' in name)})"
