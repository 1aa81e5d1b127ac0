"""A chat model as teacher: what it is asked, how it is reached, and which sentences it gets."""
