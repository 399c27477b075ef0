"""Texts as vectors of their meaning, from a sentence encoder."""
