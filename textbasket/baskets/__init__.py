"""Transactions: layouts, itemsets, rules and sequences."""
