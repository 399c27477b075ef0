"""Classifiers and regressions, and how well they do."""
