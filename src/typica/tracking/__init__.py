"""Patterns through time: their shares, the alerts, and their lineage across refits."""
