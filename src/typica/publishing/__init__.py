"""A model's patterns, rows, shares and alerts, handed to other systems in databases and files."""
