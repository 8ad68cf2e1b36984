"""Results files: rows of CSV or JSON Lines, and the meta file that describes their run.

Users keep these files, so every later release must read them. `docs/results.md` gives the format.
"""
