"""What every family shares: input checks, constraints, threads and results."""
