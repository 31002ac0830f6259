"""Runs the work on documents: in worker processes, in the calling process, or on a Dask cluster."""
