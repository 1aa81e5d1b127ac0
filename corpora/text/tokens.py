"""The one tokeniser: labelling, prediction and span files all cut words alike."""

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from corpora.text.scripts import UNSPACED

if TYPE_CHECKING:
    from regex import Pattern

Bounds = tuple[int, int]

LANGUAGE_CODE = r"[a-z]{2,3}(-[a-z0-9]{2,8})*"


@dataclass(frozen=True)
class _Habits:
    """Each string holds the alternatives of a regular expression."""

    abbreviations: str = ""
    endings: str = ""
    """Cut from the word before, as in "Ada's"."""
    elisions: str = ""
    """Cut from the word after, as in "l'Europe"."""
    joins_hyphens: bool = False
    lettered: str = ""
    """Words after which a capital and a full stop are no initial: "vitamin D."."""
    openers: str = ""
    """Words before which they are none: "Option B. The other"."""
    particles: str = ""
    """Korean's, which are cut from a word of two syllables or more."""


_ABBREVIATIONS = "Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|Inc|Corp|Co|Ltd|Bros|vs|Ph\\.D"
_HABITS = {
    "en": _Habits(
        abbreviations="Gen|Gov|Sen|Rep|Rev|Adm|Lt|Col|Sgt|Capt|Messrs|Jan|Feb|Mar|Apr|Jun|Jul|Aug"
        "|Sept?|Oct|Nov|Dec|Ala|Ariz|Ark|Calif|Colo|Conn|Fla|Ga|Ill|Ind|Kan|Ky|Mass|Md|Mich|Minn"
        "|Neb|Nev|Okla|Ore|Pa|Tenn|Va|Wash|Wis|v|Apt|Ste",
        lettered="vitamin|hepatitis|type|class|grade|group|phase|plan|option|appendix|section",
        openers="The|This|That|These|There|He|She|It|We|They|You|In|If|But|Our|Your|Please",
        endings="n['’]t|['’](?:s|re|ve|ll|d|m)",
    ),
    "de": _Habits("Hr|Fr|Nr|Str|Abs|Mio|Mrd|bzw|ca|evtl|ggf|inkl|sog|usw|vgl", joins_hyphens=True),
    "es": _Habits("Sra|Srta|Dra|Ud|Uds|EE\\. ?UU", joins_hyphens=True),
    "nl": _Habits("dhr|mevr|dr|drs|ir|mr|prof|bijv", joins_hyphens=True),
    "fr": _Habits("MM|Mme|Mlle", elisions="[cdjlmnst]|qu|jusqu|lorsqu|puisqu", joins_hyphens=True),
    "it": _Habits("Sig|Dott", elisions="[cdl]|un|all|dall|dell|nell|sull|quest|quell"),
    "ca": _Habits("Sra|Dra", elisions="[dlmnst]"),
    "pt": _Habits("Sra|Dra", joins_hyphens=True),
    "tr": _Habits("Sn|Av|Doç|Cad|Sok|Mah", endings=r"['’]\p{L}+"),
    "az": _Habits(endings=r"['’]\p{L}+"),
    "ko": _Habits(
        particles="에서|에게|한테|께서|으로|부터|까지|보다|처럼|마다|이나|이랑|이다|입니다|이라고|라고"
        "|[은는이가을를에의로와과도만랑]"
    ),
    "ru": _Habits("г|гг|ул|им|др|тыс|млн", joins_hyphens=True),
}


def language_tags(language: str) -> list[str]:
    """Give the tags under which Wikidata has a language's names: pt-br, pt and mul."""
    return list(dict.fromkeys([language, language.partition("-")[0], "mul"]))


def token_bounds(text: str, language: str | None = None) -> list[Bounds]:
    pattern = _pattern((language or "en").partition("-")[0])
    return [match.span() for match in pattern.finditer(text)]


def word_pattern(language: str) -> str:
    return _pattern(language.partition("-")[0]).pattern


@cache
def _pattern(language: str) -> "Pattern[str]":
    import regex

    habits = _HABITS.get(language, _Habits())
    syllables = "가-힣" if habits.particles else ""
    letter = rf"[\w\u00ad--[\ufeff{UNSPACED}{syllables}]]"
    particles = rf"(?:{habits.particles}){{0,3}}(?![가-힣])"
    korean = rf"(?<=\w)(?:{habits.particles})(?={particles})|[가-힣]{{2,}}?(?={particles})"
    ending = rf"(?i:{habits.endings or '(?!)'})(?!\w)"
    letters = rf"{letter}(?:(?![nN]['’]){letter}|(?!{ending})[nN])*+"
    inner_marks = (
        rf"(?!{ending})['’]",
        r"&(?=\p{Lu})",
        r"\.(?=\p{Ll})",  # "Node.js"; before a capital, a space is missing.
        r"(?<=\d)[.,:](?=\d)|/(?=\d)",
        r"(?<=\p{L})-" + ("" if habits.joins_hyphens else r"(?=\d)"),
        r"\u200b++",
    )
    initial = (
        rf"\p{{Lu}}(?=\p{{M}}*\.)(?<!\b(?i:{habits.lettered or '(?!)'})\s.)\p{{M}}*"
        rf"(?!\.\s+(?:{habits.openers or '(?!)'})\b)"
    )
    alternatives = (
        ending,
        *([korean] if habits.particles else []),
        rf"(?i:{habits.elisions or '(?!)'})['’](?=\p{{L}})",
        r"(?:https?://|www\.)[^\s<>\"]{0,2000}[\w/]",
        r"\w[\w.+-]{0,63}+@\w[\w-]{0,62}+(?:\.[\w-]{1,63})+",
        r"@\w+",
        r"(?:[\p{Lu}\p{Ll}]\p{M}*\.){2,}+(?!\p{Ll})",
        rf"(?:{initial}|{_ABBREVIATIONS}|{habits.abbreviations or '(?!)'})\.(?![\p{{Ll}}.])",
        rf"{letters}(?:(?:{'|'.join(inner_marks)}){letters})*+(?:\+\+(?!\w))?",
        r"\.{2,}|-{2,}|\x1b\[[0-9;]*m",
        r"[^\s\x1c-\x1f\u200b\ufeff]\p{M}*",
    )
    return regex.compile("|".join(alternatives), regex.VERSION1)
