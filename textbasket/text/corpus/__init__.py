"""A source as documents with ids and metadata."""
