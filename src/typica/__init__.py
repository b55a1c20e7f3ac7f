"""Turn a table into a few named rules that say what kinds of rows it holds."""
