"""Clustering of arrays: k-means, density peaks and the choice of k."""
