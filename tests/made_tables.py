"""Seeded tables with known structure."""

from pathlib import Path

import numpy as np
import polars as pl

EXAMPLE = Path(__file__).parents[1] / "examples" / "customers.csv"


def blobs(k=3, rows=600, seed=0, apart=12.0):
    """Round groups on a circle, in columns x and y, with their labels."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(k, size=rows)
    angles = 2 * np.pi * labels / k + 0.3
    radius = apart / (2 * np.sin(np.pi / k))
    points = radius * np.column_stack([np.cos(angles), np.sin(angles)]) + rng.normal(size=(rows, 2))
    return pl.DataFrame({"x": points[:, 0], "y": points[:, 1]}), labels


def shoppers(rows=600, seed=0):
    """Three kinds of shopper, with a key, a category and an outcome, and their labels."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(3, size=rows)
    table = pl.DataFrame(
        {
            "customer_id": np.arange(1, rows + 1),
            "age": rng.normal(np.array([25, 45, 70])[labels], 3).round(),
            "spend": rng.normal(np.array([200, 900, 450])[labels], 30).round(2),
            "plan": np.array(["basic", "gold", "silver"])[np.where(rng.random(rows) < 0.9, labels, 0)],
            "churn": np.where(rng.random(rows) < np.array([0.6, 0.1, 0.3])[labels], "yes", "no"),
        }
    )
    return table, labels


def with_cell(table, column, row, value):
    return table.with_columns(table[column].clone().scatter(row, value))
