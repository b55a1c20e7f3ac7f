"""Ways to run sample, reduce and map over a whole table."""
