"""Where a label is decided: a name's senses, and then a sentence's spans."""
