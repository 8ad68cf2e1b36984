"""`python -m mazevec`."""

from mazevec.cli import main

if __name__ == "__main__":
    main()
