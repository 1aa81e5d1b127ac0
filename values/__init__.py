"""Values that their spelling gives away: patterns, shapes, and kinds such as dates and IBANs.

The labeller and a trained tagger both use this package, so it needs neither spaCy nor torch.
"""

from values.kinds import CHECKED_KINDS, VALUE_KINDS, find_kind
from values.matcher import ValueMatcher
from values.patterns import Pattern, on_tokens
from values.shapes import is_code, prefixed_pattern, shape_of, shape_pattern
