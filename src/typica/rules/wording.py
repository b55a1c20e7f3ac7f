"""A column's name in everyday words, and the phrases for having much, little or none of it."""

import re
from typing import Literal

from typica.rules.columns import Value
from typica.rules.text import printable

Level = Literal["low", "medium", "high", "lower", "higher"]

_WORD_BREAK = re.compile(r"[\s_.]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_UNIT = re.compile(r"\s*[(\[（][^()\[\]（）]*[)\]）]|[?#:？]+$")
_CHINESE = re.compile(r"[\u4e00-\u9fff]")
# Words that say how a thing was measured, not what it is.
_COUNT_WORDS = frozenset({"num", "number", "nb", "n", "count", "cnt"})
_AMOUNT_WORDS = frozenset({"amt", "mnt"})
_FLAG_WORDS = frozenset({"is", "has", "flag"})
# English has its own adjectives for some quantities: low, high, lower, higher.
_ADJECTIVES = {
    "plain": ("low", "high", "lower", "higher"),
    "count": ("few", "many", "fewer", "more"),
    "span": ("short", "long", "shorter", "longer"),
    "time": ("early", "late", "earlier", "later"),
}
_SPANS = frozenset({"tenure", "duration", "length", "distance", "delay"})
_TIMES = frozenset({"year", "date", "hour"})
_CHINESE_LEVELS = {"low": "低", "medium": "中等", "high": "高", "lower": "较低", "higher": "较高"}
# Values that mean nothing without their column.
_VAGUE = re.compile(
    r"low|medium|mid|high|small|large|big|short|long|good|bad|fair|poor|normal|none|other|others|unknown|yes|no"
    r"|true|false|success|failure|new|old|basic|standard|(one|two|three|four|five|six|ten) .*|.*\d.*|.{0,2}",
    re.IGNORECASE,
)
# A name is a label, not a sentence.
MAX_LENGTH = 32


def is_chinese(text: str) -> bool:
    return bool(_CHINESE.search(text))


def column_words(column: str) -> list[str]:
    """`MonthlyCharges`, `monthly_charges` and `MONTHLY CHARGES ($)` all give "monthly", "charges"."""
    bare = _UNIT.sub("", column).strip() or column
    words = [word for word in _WORD_BREAK.split(bare) if word] or [column]
    shouted = bare.isupper() and len(bare) > 3
    return [word if word.isupper() and len(word) <= 4 and not shouted else word.lower() for word in words]


def subject(column: str) -> str:
    words = _without(column_words(column), _COUNT_WORDS | _AMOUNT_WORDS | _FLAG_WORDS)
    return _shorten(" ".join(words[1:] if words[0] == "of" and len(words) > 1 else words))


def level_phrase(column: str, level: Level, is_date: bool = False) -> str:
    name, words = subject(column), column_words(column)
    if is_chinese(name):
        return name + _CHINESE_LEVELS[level]
    if words == ["age"] and level != "medium":
        return "younger" if level in ("low", "lower") else "older"
    if level == "medium":
        return f"mid {name}"
    scale = "plain"
    if is_date or (_TIMES & {words[0], words[-1]} and "per" not in words):
        scale = "time"
    elif words[-1] in _SPANS:
        scale = "span"
    elif _COUNT_WORDS & {words[0], words[-1]} and any(word.endswith("s") for word in words):
        scale = "count"
    elif _COUNT_WORDS & {words[0], words[-1]}:
        name = _shorten(" ".join(words))
    return f"{_ADJECTIVES[scale][('low', 'high', 'lower', 'higher').index(level)]} {name}"


def presence_phrase(column: str, present: bool) -> str:
    name = subject(column)
    if is_chinese(name):
        asks = name.startswith("是否")
        return (
            ("" if asks else "有") + name.removeprefix("是否")
            if present
            else ("非" if asks else "无") + name.removeprefix("是否")
        )
    words = column_words(column)
    if words[0] == "is" or (words[0].endswith("ed") and len(words[0]) > 5):
        return name if present else f"not {name}"
    return f"with {name}" if present else f"no {name}"


def blank_phrase(column: str, blank: bool) -> str:
    name = subject(column)
    if is_chinese(name):
        return name + ("空白" if blank else "已填")
    return f"{name} {'blank' if blank else 'given'}"


def values_phrase(column: str, values: tuple[Value, ...], among: bool, qualify: bool) -> str:
    """Such as "Fiber optic", "contract Two year" or "not DSL". `qualify` always names the column."""
    texts = [
        _shorten(str(value).removesuffix(".0") if isinstance(value, float) else str(value))
        for value in values
    ]
    name = subject(column)
    vague = qualify or any(_VAGUE.fullmatch(text) and not is_chinese(text) for text in texts)
    if is_chinese(name):
        return (name if vague or not among else "") + ("" if among else "非") + "或".join(texts)
    listed = " or ".join(texts)
    if among:
        return f"{name} {listed}" if vague else listed
    return f"{name} not {listed}" if vague else f"not {listed}"


def _without(words: list[str], noise: frozenset[str]) -> list[str]:
    if len(words) > 1 and words[0] in noise:
        words = words[1:]
    return words[:-1] if len(words) > 1 and words[-1] in noise else words


def _shorten(text: str) -> str:
    text = printable(" ".join(text.split()))
    return text if len(text) <= MAX_LENGTH else text[: MAX_LENGTH - 1].rstrip() + "…"
