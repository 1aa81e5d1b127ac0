"""Deciding names on a page, the most valuable first."""
