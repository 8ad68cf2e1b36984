"""The defaults that `compare` and its command share."""

REPEATS = 5
SAMPLE = 20  # mazes from one file
TIME_LIMIT = 5.0  # seconds
CHARTS = ("time", "work", "speed-up")
ALL_CHARTS = (*CHARTS, "cost", "memory")
