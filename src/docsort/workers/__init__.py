"""Where documents are read: in processes here, or on a Dask cluster."""
