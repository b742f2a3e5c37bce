"""Calls on Dask arrays as task graphs. `interop.dask_data` picks the graph for a call."""
