"""The spans that are worth looking up: names, terms and patterns."""
