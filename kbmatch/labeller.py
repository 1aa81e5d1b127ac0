"""Distant labelling, from passages to labelled sentences."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Literal, Self

from corpora import BondnerError, Document, Sentence
from corpora.errors import log
from corpora.parallel import Engine, Processes
from corpora.progress import progress
from corpora.sentences import Passage
from corpora.streams import StrPath
from gazetteers import TypeSet, WikidataOptions
from gazetteers.knowledge import Knowledge
from gazetteers.lexicon import Lexicon
from gazetteers.termlists import read_term_lines
from gazetteers.wikidata.spellings import spellings
from kbmatch.candidates import Finder
from kbmatch.context import Context, Settled
from kbmatch.explaining import Explanation, explanations
from kbmatch.language import language_of
from kbmatch.mentions import with_mentions
from kbmatch.spacy_model import find_model, model_at_hand, usual_model
from kbmatch.spool import Spool
from kbmatch.workers import MatchingPass, TaggingPass

if TYPE_CHECKING:
    from gazetteers.wikidata.cache import WikidataCache

_SPELLINGS_AT_ONCE = 100_000


@dataclass(frozen=True, kw_only=True)
class LabelOptions:
    """`sources` are as for `--kb`. With no `types`, they follow from the sources."""

    sources: Sequence[StrPath] = ("builtin",)
    types: TypeSet | None = None
    wikidata: WikidataOptions = field(default_factory=WikidataOptions)
    candidates: Literal["pos", "shape"] | None = None
    language: str = "en"
    spacy_model: str | None = None
    undecided: Sequence[StrPath] = ()
    jobs: int | None = None


@dataclass
class Summary:
    """Counts of what has been labelled so far. The cache's counts are of spellings."""

    sentences: int = 0
    words: int = 0
    spans: Counter[str] = field(default_factory=Counter)
    undecided: int = 0
    suspect: int = 0
    cached: int = 0
    fetched: int = 0
    lacking: int = 0
    requests: int = 0

    def add(self, sentence: Sentence) -> None:
        self.sentences += 1
        self.words += len(sentence.tokens)
        for span in sentence.spans:
            self.spans[span.label] += 1
        self.undecided += len(sentence.undecided)
        self.suspect += len(sentence.suspect)


class Labeller:
    """Opens the sources once, and labels any number of corpora. Use it in a `with` block."""

    def __init__(self, options: LabelOptions | None = None) -> None:
        self._options = options = options or LabelOptions()
        if options.candidates not in (None, "pos", "shape"):
            raise BondnerError(f"candidates must be pos or shape, not {options.candidates!r}")
        self._scratch = TemporaryDirectory(prefix="bondner-")
        try:
            self._undecided = {
                t.key for path in options.undecided for t in read_term_lines(path, "")
            }
            self._knowledge = Knowledge(
                options.sources,
                options.types,
                options.language,
                options.wikidata,
                Path(self._scratch.name),
            )
        except BaseException:
            self._scratch.cleanup()
            raise
        self.types = self._knowledge.types
        self.summary = Summary(spans=Counter(dict.fromkeys(self.types.types, 0)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._knowledge.close()
        self._scratch.cleanup()

    def label(
        self, passages: Iterable[Passage], engine: Engine | None = None
    ) -> Iterator[Sentence]:
        """Read the whole corpus, spooling it to disk, and then yield its sentences in order."""
        engine = engine or Processes(self._options.jobs)
        with Spool() as spool:
            matching = self._prepare(passages, spool, engine)
            with progress("Labelling", "words", spool.words) as advance:
                for settled in self._settled(spool, matching, engine):
                    sentence = with_mentions(*settled)
                    self.summary.add(sentence)
                    advance(len(sentence.tokens))
                    yield sentence

    def explain(self, text: str) -> list[Explanation]:
        """Say for each candidate in a text what the sources know, and what was decided."""
        with Spool() as spool:
            matching = self._prepare([Document(text)], spool, Processes(1))
            return explanations(self._settled(spool, matching, Processes(1)), matching())

    def _settled(self, spool: Spool, matching: MatchingPass, engine: Engine) -> Iterator[Settled]:
        return Context(self.types).apply(chain.from_iterable(engine(matching, spool)))

    def _prepare(self, passages: Iterable[Passage], spool: Spool, engine: Engine) -> MatchingPass:
        knowledge, language = self._knowledge, self._options.language
        scanned = [layer for layer in knowledge.layers if layer.has_names_for_anywhere(self.types)]
        tagging = TaggingPass(language, self._model(), bool(scanned or self._undecided))
        knowledge.list_anywhere_types()
        spool.fill(passages, tagging, engine)
        keys: set[str] = set()
        for layer in scanned:
            lexicon = Lexicon(layer, self.types)
            with closing(lexicon.store):
                keys.update(lexicon.anywhere_keys(spool.phrases.may_occur))
        if knowledge.cache:
            self._resolve(spool, knowledge.cache)
        undecided = set(filter(spool.phrases.may_occur, self._undecided))
        is_tagger_optional = not (tagging.model or self._options.candidates)
        spare = model_at_hand(language) if is_tagger_optional else None
        layers = knowledge.layers
        return MatchingPass(language, self.types, layers, spool.usage, keys, undecided, spare)

    def _model(self) -> str | None:
        options = self._options
        usual = "pos" if options.spacy_model or self._has_names_for_candidates() else "shape"
        if (options.candidates or usual) == "shape":
            return None
        name = options.spacy_model or usual_model(options.language)
        return find_model(name, offline=options.wikidata.offline)

    def _has_names_for_candidates(self) -> bool:
        has_items = any(not layer.source.term_types for layer in self._knowledge.layers)
        return any(
            kind.match == "candidates"
            or (has_items and kind.match is None and (kind.selects_items or kind.demonyms))
            for kind in self.types.types.values()
        )

    def _resolve(self, spool: Spool, cache: "WikidataCache") -> None:
        """Ask Wikidata about every candidate, from this process alone."""
        finder = Finder(language_of(self._options.language), spool.usage)
        pending: set[str] = set()
        for chunk in spool:
            lines = map(finder.read, chunk.sentences, chunk.pos)
            names = {line.name(*extent) for line in lines for extent in finder.spans(line)}
            pending.update(*map(spellings, names))
            if len(pending) >= _SPELLINGS_AT_ONCE:
                cache.resolve(pending, self.types)
                pending = set()
        cache.resolve(pending, self.types)
        vars(self.summary).update(vars(cache.use))
        if cache.use.lacking:
            log.warning("Offline: the cache lacks %s names.", f"{cache.use.lacking:,}")
