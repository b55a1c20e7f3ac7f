"""How one column's raw cells become typed values. A model stores this, and its SQL repeats it."""

import unicodedata
from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["number", "text", "boolean", "date", "other"]

# The extra column that quotes a row's cells that did not parse.
UNPARSED = "typica_unparsed"
# The date_format of a spreadsheet's count of days since 1899-12-30.
SERIAL = "serial"


@dataclass(frozen=True)
class Cleaning:
    """Text is trimmed first. Blank text, NaN and infinities are always missing."""

    kind: Kind
    from_text: bool = False  # The source stores this number, boolean or date as text.
    decimal: str = "."
    marks: tuple[str, ...] = ()  # Thousands marks, currency and percent signs, removed before parsing.
    brackets: bool = False  # (12) means -12.
    date_format: str | None = None
    missing: tuple[str, ...] = ()  # Lower-case words that mean "missing" in this column.
    stand_ins: tuple[float, ...] = ()  # Numbers that mean "missing".
    # For a category: each spelling seen, mapped to the usual spelling of those equal but for case and spaces.
    spellings: dict[str, str] = field(default_factory=dict)
    # The cells may be typed by hand, so one that does not parse gets a second reading: full-width digits,
    # "12-", another date format. Set for text files and sheets; never for a database, whose SQL could not follow.
    loose: bool = False


def fold(text: str) -> str:
    """What is left of a name or a category without its case and its spacing."""
    return " ".join(unicodedata.normalize("NFC", text).lower().split())
