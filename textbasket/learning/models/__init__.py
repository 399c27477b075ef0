"""Learners, what they learn, and its files; and what single features say about a label."""
