"""The searches as textbooks give them: plain Python loops, a cell at a time."""
