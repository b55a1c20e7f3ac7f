"""What is learnt, as plain data, and its file format."""
