"""Documents: words, counts, phrases, topics and entities."""
