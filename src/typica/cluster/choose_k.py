"""Choosing the number of clusters."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from typica.cluster.kmeans import Partition, sweep


@dataclass(frozen=True)
class Choice:
    k: int
    curve: dict[int, float]
    partitions: dict[int, Partition]
    notice: str | None


def choose_k(
    points: NDArray[Any],
    rng: np.random.Generator,
    candidates: Iterable[int] | None = None,
    *,
    rule: str = "auto",
    **options: Any,
) -> Choice:
    ks = sorted(candidates or range(1, 21))
    partitions = sweep(points, range(1, ks[-1] + 4), rng, **options)
    curve = {k: partition.cost for k, partition in partitions.items()}
    gain = {k: np.log((curve[k - 1] + 1e-12) / (curve[k] + 1e-12)) for k in curve if k > 1}
    score = {k: gain[k] / max(gain[k + 1], gain[k + 2], gain[k + 3], 1e-9) if k > 1 else 1.5 for k in ks}
    return Choice(max(ks, key=score.__getitem__), curve, partitions, None)
