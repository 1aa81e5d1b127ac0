"""One page from a corpus to a tagger. All that it keeps is in files that the commands read."""
