"""One self-contained HTML page about a label file."""
