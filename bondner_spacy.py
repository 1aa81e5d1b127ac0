"""Registers the `bondner` component. spaCy imports this in every program, so it must not fail."""

from spacy.language import Language


@Language.factory(
    "bondner",
    default_config={"device": "auto"},
    assigns=["doc.ents"],
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_component(nlp: Language, name: str, model: str, device: str) -> object:
    import bondner  # noqa: F401  # Says so if a package of the user's hides one of ours.
    from pipelines.spacy_component import Component

    return Component(model, device)
