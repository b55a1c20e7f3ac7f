"""An independent reader of printed rules, which knows only what a person would see in them."""

import datetime as dt
import json
import math
import re

QUOTED = r'"(?:[^"\\]|\\.)*"'


def select(text, rows):
    """Whether each row, a dict, passes the rule."""
    if text == "all rows":
        return [True] * len(rows)
    quoted = []

    def hide(match):
        quoted.append(json.loads(match[0]))
        return f"\0{len(quoted) - 1}"

    def word(token):
        return quoted[int(token[1:])] if token.startswith("\0") else token

    def value(token):
        if token in ("true", "false"):
            return token == "true"
        if re.fullmatch(r"\d{4}-\d\d-\d\d.*", token):
            return dt.datetime.fromisoformat(token)
        if re.fullmatch(r"-?\d+", token):
            return int(token)
        return float(token) if re.fullmatch(r"-?[\d.]+(e[-+]\d+)?", token) else word(token)

    def parse(part):
        if part.startswith("("):
            return parse(part[1:-1])
        if part.endswith(" or blank"):
            tests = [parse(test) for test in part.removesuffix(" or blank").split(" and ")]
            return tests[0][0], lambda cell: cell is None or all(test(cell) for _, test in tests)
        if match := re.fullmatch(r"(.*) is (not )?blank", part):
            return word(match[1]), lambda cell: (cell is None) != bool(match[2])
        if match := re.fullmatch(r"(.*) ≤ (.*) < (.*)", part):
            return word(match[2]), lambda cell: cell is not None and value(match[1]) <= cell < value(match[3])
        name, sign, rest = re.fullmatch(r"(.*?) (<|≥|=|≠|in|not in) (.*)", part).groups()
        values = [value(token) for token in (rest[1:-1].split(", ") if sign.endswith("in") else [rest])]
        if sign in "<≥":
            return word(name), lambda cell: cell is not None and (cell < values[0]) == (sign == "<")
        return word(name), lambda cell: cell is not None and (cell in values) == (sign in ("=", "in"))

    hidden = re.sub(QUOTED, hide, text)
    if hidden.endswith(" or blank"):
        parts = [hidden]
    else:
        parts = re.findall(r"(?:^| and )(\(.*? or blank\)(?= and |$)|.*?(?= and |$))", hidden)
    tests = [parse(part) for part in parts]
    return [all(test(plain(row[name])) for name, test in tests) for row in rows]


def plain(cell):
    if isinstance(cell, float) and not math.isfinite(cell):
        return None
    return dt.datetime(cell.year, cell.month, cell.day) if type(cell) is dt.date else cell
