"""The wavefront on a GPU. The kernels are the `.cu` files, and only `runtime` imports CuPy.

This is not an engine: its jobs and their answers stay on the device. It imports nothing from
`model/`, so that a `Map` can use it to pack an array that is on a GPU.
"""
