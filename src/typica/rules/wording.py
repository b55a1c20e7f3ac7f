"""A column's name in everyday words, and the phrases for having much, little or none of it."""

import re
from typing import Literal

from typica.rules.columns import Value
from typica.rules.text import number_text, printable

Level = Literal["low", "high", "lower", "higher", "medium", "fairly low", "fairly high"]

_WORD_BREAK = re.compile(r"[\s_]+|(?<=\D)\.(?=\D)|(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_UNIT = re.compile(r"(?<=.)\s*[(\[（][^()\[\]（）]*[)\]）]|[?#:？]+$")
_CHINESE = re.compile(r"[\u4e00-\u9fff]")
# Words that say how a thing was recorded, not what it is.
_COUNTS = frozenset({"num", "number", "nb", "n", "count", "cnt"})
_FILLERS = _COUNTS | {"amt", "mnt", "is", "has", "flag"}
# English has its own adjectives for counts, spans and times: low, high, lower, higher.
_PLAIN = ("low", "high", "lower", "higher")
_MANY = ("few", "many", "fewer", "more")
_LONG = ("short", "long", "shorter", "longer")
_LATE = ("early", "late", "earlier", "later")
_SPANS = frozenset({"tenure", "duration", "length", "distance", "delay"})
_TIMES = frozenset({"year", "date", "hour"})
_CHINESE_LEVELS = {
    **{"low": "低", "high": "高", "lower": "较低", "higher": "较高"},
    **{"medium": "中等", "fairly low": "偏低", "fairly high": "偏高"},
}
# Values that mean nothing without their column: grades, amounts and short codes.
_VAGUE = re.compile(
    r"(very )?(low|medium|mid|high|small|large|big|short|long|good|bad|fair|poor|normal|abnormal)"
    r"|none|others?|unknown|absent|present|yes|no|true|false|success|failure|new|old|basic|standard"
    r"|primary|secondary|tertiary|(one|two|three|four|five|six|ten) .*|.*\d.*|.{0,2}",
    re.IGNORECASE,
)
# A name is a label, not a sentence.
MAX_LENGTH, MAX_VALUES = 32, 2


def is_chinese(text: str) -> bool:
    return bool(_CHINESE.search(text))


def column_words(column: str) -> list[str]:
    """`MonthlyCharges`, `monthly_charges` and `MONTHLY CHARGES ($)` all give "monthly", "charges"."""
    bare = _UNIT.sub("", column).strip() or column
    words = [word for word in _WORD_BREAK.split(bare) if word] or [f'"{column}"']
    shouted = bare.isupper() and len(bare) > 3
    return [
        word if (len(word) <= 4 and not word.istitle() and not shouted) or _is_code(word) else word.lower()
        for word in words
    ]


def level_phrase(column: str, level: Level, is_date: bool = False) -> str:
    name, words = _subject(column), column_words(column)
    if is_chinese(name):
        return name + _CHINESE_LEVELS[level]
    if level == "medium":
        return f"mid {name}"
    degree, _, grade = level.rpartition(" ")
    if words == ["age"] and not degree:
        return "younger" if grade.startswith("low") else "older"
    ends, adjectives = {words[0], words[-1]}, _PLAIN
    if is_date or (_TIMES & ends and not {"per", "last", "this"} & set(words)):
        adjectives = _LATE
    elif words[-1] in _SPANS:
        adjectives = _LONG
    elif _COUNTS & ends and any(word.endswith("s") for word in words):
        adjectives = _MANY
    elif _COUNTS & ends:
        name = _shorten(" ".join(words))
    return f"{degree} {adjectives[_PLAIN.index(grade)]} {name}".lstrip()


def presence_phrase(column: str, present: bool) -> str:
    name, first = _subject(column), column_words(column)[0]
    if name.startswith("是否"):
        return ("" if present else "非") + name.removeprefix("是否")
    if is_chinese(name):
        return ("有" if present else "无") + name
    if first == "is" or (first.endswith("ed") and not first.endswith("eed") and len(first) > 5):
        return name if present else f"not {name}"
    return f"with {name}" if present else f"no {name}"


def blank_phrase(column: str, blank: bool) -> str:
    name = _subject(column)
    if is_chinese(name):
        return name + ("空白" if blank else "已填")
    return f"{name} {'blank' if blank else 'given'}"


def values_phrase(column: str, values: tuple[Value, ...], among: bool) -> str:
    """Such as "Fiber optic", "contract Two year" or "not DSL"."""
    name = _subject(column)
    texts = [
        _shorten(value if isinstance(value, str) else number_text(value)) for value in values[:MAX_VALUES]
    ]
    vague = any(_VAGUE.fullmatch(text) and not is_chinese(text) for text in texts)
    more = len(values) > MAX_VALUES
    if is_chinese(name):
        listed = "或".join(texts) + ("等" if more else "")
        return (name if vague else "") + listed if among else f"{name}非{listed}"
    if more and not among:
        return f"other {name}"
    listed = f"{'/'.join(texts)} etc." if more else " or ".join(texts)
    return (f"{name} " if vague else "") + ("" if among else "not ") + listed


def _subject(column: str) -> str:
    words = column_words(column)
    if len(words) > 1 and words[0] in _FILLERS:
        words = words[2:] if words[1] == "of" and len(words) > 2 else words[1:]
    if len(words) > 1 and words[-1] in _FILLERS:
        words = words[:-1]
    return _shorten(" ".join(words))


def _is_code(word: str) -> bool:
    """Such as "A15" or "Q3", whose capital is part of it."""
    return len(word) <= 4 and word.isupper() and not word[1:].isalpha()


def _shorten(text: str) -> str:
    text = printable(" ".join(text.split())) or '""'
    return text if len(text) <= MAX_LENGTH else text[: MAX_LENGTH - 1].rstrip() + "…"
