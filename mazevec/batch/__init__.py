"""Many mazes at once: stacks, queries on one map, distance fields, and streams of files."""
