"""Reading mazes from files and text. `docs/formats.md` has the rules.

A file becomes mazes in three steps:

1. `choice` detects the format and calls its reader.
2. The reader finds the raw cells (characters, numbers or pixels) and any coordinates, and yields
   them as a `Drawing`.
3. When a `Drawing` is iterated, `legend` turns its cells into walls, costs and marks, and
   `endpoints` chooses the start and the goal.

For a text that is one large grid, `plain_rows` runs the reader on only a few rows, and the core
checks and packs all of them.
"""
