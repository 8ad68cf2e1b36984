"""Reading mazes from files and text. `docs/formats.md` has the rules.

`choice` picks a reader. A reader finds raw cells and ends, and yields them as a `Drawing`. There
`legend` says what the cells mean, and `ends` chooses the start and goal.
"""
