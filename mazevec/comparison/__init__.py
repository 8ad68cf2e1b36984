"""Comparing search strategies fairly. `docs/comparing.md` describes the method.

An entrant is a search that takes part (`entrants.py`), and a sample is a maze (`samples.py`). A
trial measures every entrant on one sample (`trial.py`), and gives one row for each (`row.py`).
"""
