"""k-means on arrays."""

from typica.cluster.kmeans.assign import Partition, nearest
from typica.cluster.kmeans.fit import fit_kmeans, lloyd, sweep

__all__ = ["Partition", "fit_kmeans", "lloyd", "nearest", "sweep"]
