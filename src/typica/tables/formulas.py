"""Keep text in a CSV file from running as a formula, in a way that reading undoes exactly."""

import polars as pl

# Text that already has apostrophes before such a start gets one more, so that removing one is always right.
_RISKY = r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r])"


def guard(text: pl.Series) -> pl.Series:
    risky = text.str.contains(f"^{_RISKY}")
    return ("'" + text).zip_with(risky, text).alias(text.name) if risky.any() else text


def unguard(text: pl.Series) -> pl.Series:
    if not text.str.starts_with("'").any():
        return text
    return text.str.slice(1).zip_with(text.str.contains(f"^'{_RISKY}"), text)
