"""--method embedding: topics as groups of texts that mean much the same."""
