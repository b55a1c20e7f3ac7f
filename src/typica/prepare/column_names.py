"""What a column's name suggests, and matching the names that users type."""

import re
from collections.abc import Collection

from typica.errors import unknown_name

_KEY_WORDS = {
    "id",
    "ids",
    "uuid",
    "guid",
    "key",
    "pk",
    "sku",
    "ssn",
    "isbn",
    "ean",
    "iban",
    "rowid",
    "zipcode",
}
_KEY_ENDINGS = {
    "no",
    "nr",
    "num",
    "number",
    "ref",
    "reference",
    "phone",
    "mobile",
    "zip",
    "postcode",
    "index",
}
# Written in one case, "userid" differs from "paid" and "acid" only by its first part.
_KEYED_THINGS = {
    "user",
    "customer",
    "cust",
    "client",
    "member",
    "account",
    "order",
    "product",
    "item",
    "store",
}
_CODE_ENDINGS = {
    "code",
    "type",
    "category",
    "class",
    "group",
    "status",
    "region",
    "zone",
    "channel",
    "segment",
}
_CJK_KEY_ENDINGS = ("编号", "序号", "编码", "代码", "号码", "邮编", "番号")
_COUNTING_WORDS = {"per", "num", "n", "count", "total", "last", "past", "this", "avg", "mean", "since", "in"}
_MEASURE_WORDS = {"time", "age", "price", "amount", "cost", "count", "quantity", "score", "size", "days"}
_BIRTH_WORDS = {"birth", "born", "dob"}
_FILLER_WORDS = {"number", "no", "nr", "num", "of", "name", "id"}

# Each calendar unit with the values that it can take.
_CALENDAR_UNITS = {
    **dict.fromkeys(("year", "yr", "年", "年份"), (1800, 2200)),
    **dict.fromkeys(("quarter", "qtr", "season", "seasons", "季度"), (1, 4)),
    **dict.fromkeys(("month", "mnth", "mon", "月", "月份"), (1, 12)),
    **dict.fromkeys(("week", "wk"), (1, 53)),
    **dict.fromkeys(("day", "日"), (1, 31)),
    **dict.fromkeys(("weekday", "dow", "dayofweek", "星期"), (0, 7)),
    **dict.fromkeys(("hour", "hr"), (0, 24)),
    "minute": (0, 59),
}


def words(name: str) -> list[str]:
    """The lower-case words of snake_case, CamelCase or spaced text."""
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    return re.findall(r"[a-z]+|[^\W\d_a-z]+|\d+", spaced.lower())


def names_a_key(name: str) -> bool:
    """Whether the name says that the values identify something."""
    parts = words(name)
    if not parts:
        return name.strip() == "#"
    if parts[0] in _KEY_WORDS - {"key"} or parts[-1] in _KEY_WORDS:
        return True
    if parts[-1].endswith("id") and parts[-1].removesuffix("id") in _KEYED_THINGS:
        return True
    return name.endswith(("#", *_CJK_KEY_ENDINGS))


def may_name_a_key(name: str) -> bool:
    """A weaker sign: "invoice number" is a key, but "sibling number" is a count."""
    return bool(_KEY_ENDINGS.intersection(words(name)[-1:]))


def names_a_code(name: str) -> bool:
    return bool(_CODE_ENDINGS.intersection(words(name)[-1:]))


def names_a_measure(name: str) -> bool:
    return bool(_MEASURE_WORDS.intersection(words(name)))


def calendar_range(name: str) -> tuple[float, float] | None:
    """The values that the column would hold if it were the calendar part that its name suggests."""
    parts = words(name)
    if _BIRTH_WORDS.intersection(parts) or _COUNTING_WORDS.intersection(parts[:-1]):
        return None
    parts = [part for part in parts if part not in _FILLER_WORDS]
    if len(parts) >= 2 and parts[-2] in _CALENDAR_UNITS and parts[-1] in _CALENDAR_UNITS:
        return (0, 366)  # Day of month, week of year and their like.
    if not parts or parts[-1] not in _CALENDAR_UNITS:
        return None
    # A unit that stands alone may count from zero, or be a two-digit year.
    least, most = _CALENDAR_UNITS[parts[-1]]
    return (0 if len(parts) == 1 else least, most)


def match_column(typed: str, columns: Collection[str], place: str) -> str:
    """The column that a user means, forgiving case and outer spaces."""
    if typed in columns:
        return typed
    alike = [name for name in columns if name.strip().casefold() == typed.strip().casefold()]
    if len(alike) != 1:
        raise unknown_name("column", typed, columns, place)
    return alike[0]
