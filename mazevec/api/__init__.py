"""The public functions. Each array call describes its request, and `pipeline/run.py` answers it."""
