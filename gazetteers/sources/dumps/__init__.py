"""Wikidata's JSON and N-Triples dumps."""
