"""The spans that are worth looking up: names, listed terms and phrases."""
