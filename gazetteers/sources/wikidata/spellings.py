"""The spellings under which a name is asked for."""

from gazetteers.sources.wikidata.queries import can_ask

_SMALL_WORDS = frozenset(("of", "the", "and", "de", "for", "in"))
_CLIPPED = frozenset(("inc", "corp", "co", "ltd", "jr", "sr", "bros"))
_LONGEST_ACRONYM = 6


def spellings(name: str) -> set[str]:
    """SPARQL matches exactly, so each name is asked for in the ways it is likely to be stored."""
    # Tokenised text has spaces that no label has.
    forms = {name.replace(" - ", "-").replace(" '", "'").replace(" !", "!")}
    if name.isupper() or name.islower():
        words = min(forms).lower().split(" ")
        titled = " ".join(w if i and w in _SMALL_WORDS else w.title() for i, w in enumerate(words))
        is_headline = name.isupper() and max(map(len, words)) > _LONGEST_ACRONYM
        forms = {titled} if is_headline else forms | {titled}
    for form in list(forms):
        last = form.rpartition(" ")[2]
        if form.endswith("."):
            forms.add(form[:-1])
        elif "." in last or (" " in form and last.lower() in _CLIPPED):
            forms.add(f"{form}.")
    return set(filter(can_ask, forms))


def term_spellings(phrase: str) -> set[str]:
    """Common nouns are stored in lower case, but for the names in them: "Down syndrome"."""
    written = phrase.replace(" - ", "-").replace(" ' s", "'s").replace(" '", "'")
    return set(filter(can_ask, {written, written.lower(), written[:1].upper() + written[1:]}))
