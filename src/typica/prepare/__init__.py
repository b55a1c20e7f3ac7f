"""From a typed table to points: roles, outliers, weights and encoding."""
