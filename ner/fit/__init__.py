"""The one training loop, and what it steps and saves."""
