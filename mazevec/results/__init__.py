"""Results files: rows of CSV or JSON Lines, and the description of their run that lies beside them.

Users keep these files, so every later release must read them. `docs/results.md` is the format.
"""
