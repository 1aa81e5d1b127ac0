"""A corpus with its entities replaced by their types."""
