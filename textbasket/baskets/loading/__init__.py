"""A planned source as lines, their values and their baskets."""
