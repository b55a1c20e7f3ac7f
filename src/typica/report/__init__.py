"""The report: one page that needs no other file, and each of its charts on its own."""
