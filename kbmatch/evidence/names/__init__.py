"""Reading the names of a sentence by the user's lists, the gazetteers and rules."""
