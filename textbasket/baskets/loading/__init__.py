"""A sales export as lines and baskets."""
