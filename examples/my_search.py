"""A search of your own, for `mazevec compare --strategy queue,examples.my_search:downhill`."""

import mazevec as mv


def downhill(maze: mv.Maze) -> str | None:
    """Measure every cell's distance to the goal, then always step to a nearer cell."""
    to_go = mv.distance_field(maze.walls, maze.goal)
    row, col = maze.start
    moves = ""
    while to_go[row, col] > 0:
        neighbours = {
            "U": (row - 1, col),
            "D": (row + 1, col),
            "L": (row, col - 1),
            "R": (row, col + 1),
        }
        for letter, (r, c) in neighbours.items():
            inside = 0 <= r < maze.shape[0] and 0 <= c < maze.shape[1]
            if inside and to_go[r, c] == to_go[row, col] - 1:
                row, col = r, c
                moves += letter
                break
    return moves if to_go[row, col] == 0 else None
