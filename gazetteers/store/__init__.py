"""The SQLite file, its rows and its keys."""

from gazetteers.options import cache_folder
from gazetteers.store.answers import AnswerCache
from gazetteers.store.database import Source, cache_state
from gazetteers.store.keys import MAX_NAME_CHARACTERS, name_key, pieces, spelling, tidy
from gazetteers.store.layers import Layer
from gazetteers.store.rows import BLOCK, MARKS, SPLIT, Item, NameKind, qid
