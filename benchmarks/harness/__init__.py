"""What a case is, and how it is measured, stored and reported."""
