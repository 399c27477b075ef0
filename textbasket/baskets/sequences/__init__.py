"""Sequential patterns and rules: what customers buy next."""
