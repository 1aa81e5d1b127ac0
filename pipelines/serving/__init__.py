"""A tagger behind HTTP."""
