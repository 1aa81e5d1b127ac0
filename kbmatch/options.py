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
    """What to label, and from which sources.

    Args:
        sources: As `--kb`: wikidata, gazetteers, dumps, term lists and taggers.
        builtin: Also use the built-in places and names.
        extra_sources: Sources of your own.
        types: The types; by default those that the sources bring, else conll.
        wikidata: How to reach Wikidata.
        candidates: Find names by spaCy's tags (`pos`), or by capitals (`shape`).
        language: The language's code, such as en or pt-br.
        spacy_model: A spaCy pipeline's name or folder, instead of the language's usual one.
        undecided: Files of phrases of unknown type, one a line.
        jobs: The processes to use; by default, one for each core.
        language_file: A TOML file of more titles and small words.
        label_model: Other weights for the label model.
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
    """Counts of what has been labelled so far.

    Args:
        sentences: The sentences.
        words: Their tokens.
        spans: The spans of each type.
        undecided: The spans left undecided.
        suspect: The listed terms left unlabelled as ordinary words.
        cached: The spellings that the Wikidata cache had.
        fetched: Those that Wikidata was asked about.
        lacking: Those that it could not be asked about.
        requests: The requests to Wikidata.
        missing: What was asked for and could not be used, in whole or in part.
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
