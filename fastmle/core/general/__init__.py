"""The general method: any family's likelihood with its derivatives, and its maximum."""
