"""Solving streams of mazes and files, for `solve_many`, `mazevec batch` and `mazevec label`.

`stream.py` cuts the input into jobs and bundles those into tasks for an executor. A worker runs a
task with `tasks.py`, which calls `solving.py` for one maze or for a range of them in bulk.
"""
