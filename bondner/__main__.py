"""`python -m bondner`, and the `bondner` command."""

from pipelines.cli import main

if __name__ == "__main__":
    main()
