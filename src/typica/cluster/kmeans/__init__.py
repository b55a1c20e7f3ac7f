"""k-means on arrays."""

from typica.cluster.kmeans.first import Partition, fit_kmeans, lloyd, nearest, sweep

__all__ = ["Partition", "fit_kmeans", "lloyd", "nearest", "sweep"]
