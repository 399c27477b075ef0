"""`classify` and `regress`: a model is tested on rows that it has not seen, and then used."""
