"""The wavefront on a GPU. The kernels are the `.cu` files, and only `runtime` imports CuPy.

Unlike those of the other back ends, its jobs and their answers stay on the device.
"""
