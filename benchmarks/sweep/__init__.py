"""Do the fits reach the maximum? Random samples of many sizes and units, against a search."""
