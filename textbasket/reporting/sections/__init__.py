"""The built-in sections of the two reports."""
