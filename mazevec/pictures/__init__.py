"""Pictures of searches: a still one (`still.py`) and an animation (`animation.py`).

`searches.py` runs the search that is drawn, and `order.py` finds the order of its expansions. The
pixels are the work of `mazevec/canvas.py`.
"""
