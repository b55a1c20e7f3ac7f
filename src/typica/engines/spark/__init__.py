"""The engine for a table on a Spark cluster. Only the DataFrame API is used, so Spark Connect works too."""
