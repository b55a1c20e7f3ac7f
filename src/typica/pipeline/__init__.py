"""The way of the data: find and apply."""
