"""What a labeller is given, and what it counts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from corpora import Sentence
from corpora.io import StrPath
from gazetteers import TypeSet, WikidataOptions
from kbmatch.evidence import EvidenceSource


@dataclass(frozen=True, kw_only=True)
class LabelOptions:
    """Each field is as the option of its name in `bondner label`, but for these.

    `sources` are those of `--kb`: they add to `builtin`, unless that is turned off.
    `extra_sources` are sources of your own. With no `types`, those follow from the sources.
    """

    sources: Sequence[StrPath] = ()
    builtin: bool = True
    extra_sources: Sequence[EvidenceSource] = ()
    types: TypeSet | None = None
    wikidata: WikidataOptions = field(default_factory=WikidataOptions)
    candidates: Literal["pos", "shape"] | None = None
    language: str = "en"
    spacy_model: str | None = None
    undecided: Sequence[StrPath] = ()
    jobs: int | None = None
    language_file: StrPath | None = None
    label_model: StrPath | None = None


@dataclass
class Summary:
    """Counts of what has been labelled so far. The cache's counts are of spellings.

    `missing` names what was asked for and could not be used, in whole or in part.
    """

    sentences: int = 0
    words: int = 0
    spans: Counter[str] = field(default_factory=Counter)
    undecided: int = 0
    suspect: int = 0
    cached: int = 0
    fetched: int = 0
    lacking: int = 0
    requests: int = 0
    missing: set[str] = field(default_factory=set)

    def add(self, sentence: Sentence) -> None:
        self.sentences += 1
        self.words += len(sentence.tokens)
        for span in sentence.spans:
            self.spans[span.label] += 1
        self.undecided += len(sentence.undecided)
        self.suspect += len(sentence.suspect)
