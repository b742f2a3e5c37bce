"""Standard errors and intervals, from what a fit keeps."""
