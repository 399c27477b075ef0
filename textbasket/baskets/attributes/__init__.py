"""A column of a table as column=value items: its bins, and what stands in for a blank."""
