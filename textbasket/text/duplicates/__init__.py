"""Documents that are copies of others, or nearly so."""
