"""What the tests share: knowledge of each family, exact answers and comparisons."""
