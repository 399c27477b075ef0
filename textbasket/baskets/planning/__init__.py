"""What the first rows of a source settle: its layout, and the role of each column."""
