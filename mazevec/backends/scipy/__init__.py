"""The engine that needs only NumPy and SciPy. SciPy is imported when a search needs it."""
