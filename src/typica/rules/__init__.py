"""From cluster labels to a tree of named rules."""
