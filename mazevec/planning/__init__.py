"""Decisions made above the engines: which engine runs, and which work can be shared or skipped."""
