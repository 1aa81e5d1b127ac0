"""The spellings under which a name is asked for."""

from gazetteers.sources.wikidata.queries import can_ask

_SMALL_WORDS = frozenset(("of", "the", "and", "de", "for", "in"))


def spellings(name: str) -> set[str]:
    """SPARQL matches exactly, so each name is asked for in the ways it is likely to be stored."""
    # Tokenised text has spaces that no label has.
    forms = {name, name.replace(" - ", "-").replace(" '", "'").replace(" !", "!")}
    if name.isupper() or name.islower():
        words = name.lower().split(" ")
        forms.add(
            " ".join(w if i and w in _SMALL_WORDS else w.title() for i, w in enumerate(words))
        )
    for form in list(forms):
        last = form.rpartition(" ")[2]
        if form.endswith("."):
            forms.add(form[:-1])
        elif "." in last or (" " in form and len(last) <= 4 and last.isalpha()):
            forms.add(f"{form}.")
    return set(filter(can_ask, forms))
