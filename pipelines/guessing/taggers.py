"""Opening the pretrained taggers that `--kb spacy:`, `hf:` and `gliner:` name."""

from collections.abc import Sequence

from corpora.io import StrPath
from gazetteers import TypeSet, spaced
from gazetteers.sources import SourceSpec
from kbmatch.evidence import EvidenceSource, Found, Tag, TaggerSource, spacy_tagger
from kbmatch.text import find_model


def tagger_sources(
    sources: Sequence[StrPath], types: TypeSet, budget: int, device: str, offline: bool
) -> list[EvidenceSource]:
    opened: list[EvidenceSource] = []
    for spec in dict.fromkeys(map(SourceSpec.parse, sources)):
        if spec.kind == "tagger":
            library, _, name = spec.location.partition(":")
            asked = {spaced(label): label for label in types.types} if library == "gliner" else {}
            tag = _open(library, name, asked, device, offline)
            identity = repr((spec.fingerprint(), asked))
            opened.append(TaggerSource(f"{library}:{spec.name}", tag, types, budget, identity))
    return opened


def _open(library: str, name: str, labels: dict[str, str], device: str, offline: bool) -> Tag:
    if library == "spacy":
        return spacy_tagger(find_model(name, offline=offline))
    from ner.pretrained import gliner_tagger, token_classifier

    if library == "gliner":
        tag = gliner_tagger(name, list(labels), device, offline)
    else:
        tag = token_classifier(name, device, offline)
    return lambda texts: [
        [Found(e.text, labels.get(e.label, e.label), round(e.score, 2), e.start) for e in entities]
        for entities in tag(texts)
    ]
