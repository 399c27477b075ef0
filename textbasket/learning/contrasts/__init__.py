"""`contrast`: the sets of items that are more or less common in one group than in another."""
