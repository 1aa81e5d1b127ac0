"""From sources to one gazetteer file."""
