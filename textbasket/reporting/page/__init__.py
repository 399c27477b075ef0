"""Blocks as HTML: their data, the templates, the style and the scripts."""
