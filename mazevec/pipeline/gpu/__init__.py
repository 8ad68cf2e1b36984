"""The pipeline's steps on a GPU. This loads only when a call names a device or has walls on one."""
