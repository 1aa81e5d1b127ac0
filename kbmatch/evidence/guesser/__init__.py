"""The guesser: what pretrained models make of names and phrases that no list has."""
