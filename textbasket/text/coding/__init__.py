"""Content analysis: counting documents by the word lists of a codebook."""
