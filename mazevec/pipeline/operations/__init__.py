"""What each kind of array call computes. `base.py` says what an operation provides."""
