"""What a kernel returns in place of a step count."""

NO_WAY = -1
UNFINISHED = -2  # it stopped at a limit that the caller set
