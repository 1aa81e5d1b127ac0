"""Which spaCy model tags the corpus, if any. Term lists alone need none."""

from corpora import BondnerError
from corpora.runtime import log
from gazetteers import Knowledge
from kbmatch.options import LabelOptions
from kbmatch.text.spacy_model import find_model, has_usual_model, usual_model


def choose_tagger(
    options: LabelOptions, knowledge: Knowledge, wants_phrases: bool, missing: set[str]
) -> str | None:
    """A model that the user asked for must load, and so must English's for a gazetteer's names.

    Any other may be `missing`.
    """
    has_names = _has_names_for_candidates(knowledge)
    is_asked = bool(options.spacy_model or options.candidates)
    if options.candidates == "shape" or not (is_asked or has_names or wants_phrases):
        return None
    name = options.spacy_model or usual_model(options.language)
    try:
        return find_model(name, offline=options.wikidata.offline)
    except BondnerError as error:
        if is_asked or (has_names and name == usual_model("en")):
            raise
        cause = "spaCy has no pipeline for this language that needs no further packages"
        if has_usual_model(options.language):
            missing.add("spaCy's model")
            cause = str(error).partition(", or pass")[0]
        log.warning("Going by shape and the sources alone, with no tagger: %s", cause)
        return None


def _has_names_for_candidates(knowledge: Knowledge) -> bool:
    has_items = any(not layer.source.term_types for layer in knowledge.layers)
    return any(
        kind.match == "candidates"
        or (has_items and kind.match is None and (kind.selects_items or kind.demonyms))
        for kind in knowledge.types.types.values()
    )
