"""The rules, with their cleaning and roll-up, as SQL text."""
