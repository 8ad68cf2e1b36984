"""The searches: the adapter for the compiled core, the SciPy engine, and the plain Python loops.

The other modules here hold what `scipy/` and `textbook/` share.
"""
