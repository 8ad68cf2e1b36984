"""The array calls on a GPU. This loads only when a call names a device, or has an array on one."""
