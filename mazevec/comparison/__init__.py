"""Comparing search strategies fairly. `docs/comparing.md` describes the method.

An entrant is a search that takes part (`entrants.py`), and a sample is a maze (`samples.py`). A
trial (`trial.py`) takes every entrant through a block of samples in passes (`passes.py`), and gives
one row for each entrant on each sample (`row.py`).
"""
