"""What a run leaves behind: the result folder, and summaries for people and programs."""
