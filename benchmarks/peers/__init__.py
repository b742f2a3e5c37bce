"""What fastmle is timed against, besides its own NumPy reference."""
