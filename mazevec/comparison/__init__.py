"""Comparing search strategies fairly. `docs/comparing.md` has the method."""
