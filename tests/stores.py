"""A lazy array that records how it is used."""

import threading


class Store:
    """The smallest possible lazy array. It has no `__array__`, and takes nothing but slices."""

    def __init__(self, array, **layout):
        self.array, self.shape, self.dtype = array, array.shape, array.dtype
        self.reads, self.writes, self.threads = [], [], set()
        vars(self).update(layout)

    def __getitem__(self, span):
        self.reads.append((span.start, span.stop))
        return self.array[span].copy()

    def __setitem__(self, span, rows):
        self.writes.append((span.start, span.stop))
        self.threads.add(threading.get_ident())
        self.array[span] = rows
