"""The steps between a public array call and an engine. Start with `run.py`.

A public call describes its arrays in a `Request`, says what to compute with an `Operation`, and
passes both to `run`. The items of a call are divided twice:

    call     all the items
    parts    as many as fit in memory, one after another. Unless an array is lazy, there is one.
    ranges   slices of a part, which threads take in turn and pass to the engine

All three are a `Call`, which knows the number of its first item, so an error can always name an
item by its position in the user's arrays.
"""
