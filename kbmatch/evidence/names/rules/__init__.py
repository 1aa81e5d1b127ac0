"""The ways to read a stretch of name-like words. The first that has a reading wins.

Any rule can be taken out of the list, and what it would have read falls to the later ones.
"""

from kbmatch.evidence.names.context import Rule
from kbmatch.evidence.names.rules import heads, known, ordinary, people, splits, teams, titles

RULES: tuple[Rule, ...] = (
    splits.very_long_run,
    known.listed_name,
    titles.after_salutation,
    titles.around_title,
    # The stretch is one name that a gazetteer knows.
    titles.known_word_after_title,
    ordinary.no_sign_of_a_name,
    ordinary.usually_lower_case,
    known.ambiguous_name,
    teams.town_before_score,
    known.known_name,
    # It is not.
    heads.head_word,
    splits.listed_name_before_acronym,
    splits.at_joiner,
    splits.at_edge,
    people.after_title,
    people.personal_name,
    splits.known_names_in_a_row,
    known.unknown_name,
)
