"""The only place that chooses a back end and a kernel, for every call and command."""
