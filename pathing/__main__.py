"""`python -m pathing` is the `unwalk` command."""

from pathing.cli.app import main

if __name__ == "__main__":
    main()
