"""How wide text will be. No font is at hand, so widths are estimates on the safe side."""

import re
import unicodedata
from functools import cache

SIZE = 12.5
BOLD = 1.08  # Times as wide.

# Where a line may end: at a space, inside snake_case or camelCase, or in a script that has no spaces.
_BREAK = re.compile(r"(?<=[ _/\u2e80-\ud7ff\uff00-\uffef])|(?=[ \u2e80-\ud7ff])|(?<=[a-z])(?=[A-Z])")


@cache
def _sign_width(sign: str) -> float:
    """In ems, after Helvetica."""
    if unicodedata.east_asian_width(sign) in "WF" or sign in "…→←—W@":
        return 1.02
    for signs, width in (("iljI.,:;'|! /", 0.29), ("ftr()-[]", 0.35), ("mwM%", 0.88)):
        if sign in signs:
            return width
    return 0.73 if sign.isupper() else 0.57 if sign.isascii() else 0.64


def text_width(text: str, size: float = SIZE, bold: bool = False) -> float:
    return sum(map(_sign_width, text)) * size * (BOLD if bold else 1)


def clipped(text: str, room: float, size: float = SIZE, bold: bool = False) -> str:
    """The text, or its two ends: names of columns often differ only in how they finish."""
    if text_width(text[: int(room)], size, bold) <= room and len(text) <= room:
        return text
    room -= text_width("…", size, bold)
    tail = "" if text.endswith("…") else _fitting(text[::-1], room / 3, size, bold)[::-1]
    return _fitting(text, room - text_width(tail, size, bold), size, bold).rstrip() + "…" + tail.lstrip()


def wrapped(text: str, room: float, most: int, size: float = SIZE, bold: bool = False) -> list[str]:
    """At most `most` lines, each no wider than `room`."""
    lines: list[str] = []
    while text_width(text[: int(room)], size, bold) > room:
        if len(lines) == most - 1:
            return [*lines, _fitting(text, room - size, size, bold).rstrip() + "…"]
        fitting = _fitting(text, room, size, bold) or text[0]
        ends = (found.start() for found in _BREAK.finditer(text, 1, len(fitting) + 1))
        end = max((at for at in ends if at <= len(fitting)), default=len(fitting))
        lines.append(text[:end].rstrip())
        text = text[end:].lstrip()
    return [*lines, text]


def _fitting(text: str, room: float, size: float, bold: bool) -> str:
    left = room / size / (BOLD if bold else 1)
    for at, sign in enumerate(text):
        left -= _sign_width(sign)
        if left < 0:
            return text[:at]
    return text
