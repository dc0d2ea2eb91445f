"""`python -m pathing` is the `unwalk` command."""

from pathing.cli import main

if __name__ == "__main__":
    main()
