"""Where names come from: built-in data, term lists, dumps and Wikidata."""

from gazetteers.sources.specs import SourceSpec, check_language, own_term_lists, shareable
from gazetteers.sources.termlists import (
    EXAMPLES,
    FOUND_AS,
    OPEN,
    WHY,
    has_term_header,
    open_term_table,
    read_term_lines,
    read_term_table,
)
from gazetteers.sources.wikidata.service import API, check_url
from gazetteers.sources.wikidata.spellings import spellings, term_spellings
