"""Similarity, clusters and classifiers over the sparse matrix of either kind of source."""
