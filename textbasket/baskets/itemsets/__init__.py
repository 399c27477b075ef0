"""Frequent itemsets and pairs."""
