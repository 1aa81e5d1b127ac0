"""Wikidata's query service and Action API, through the cache."""
