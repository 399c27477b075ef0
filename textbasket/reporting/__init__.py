"""Reports, and any stage's result, as one HTML file."""
