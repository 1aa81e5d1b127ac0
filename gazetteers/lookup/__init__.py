"""From a name to its meanings and their types."""

from gazetteers.lookup.gazetteer import Entry, entry_of
from gazetteers.lookup.lexicon import Lexicon, Sense
from gazetteers.lookup.members import Members
from gazetteers.lookup.taxonomy import Role
