"""HTTP: a model's patterns, alerts and report, and the labelling of rows."""
