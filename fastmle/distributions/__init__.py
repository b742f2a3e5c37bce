"""One module for each family: its parameters, its support and its SciPy equivalent."""
