"""The engine that needs only NumPy and SciPy. SciPy loads when a search first calls it."""
