"""From tokens to counts and matrices."""
