"""Whole columns of text, and the numbers, times and groups that they spell."""
