"""Names for patterns: the published one, which is the path, and a short one from what sets each apart."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from typica.rules.columns import answer_of
from typica.rules.conditions import Condition
from typica.rules.profile import Typical
from typica.rules.wording import Level, blank_phrase, is_chinese, level_phrase, presence_phrase, values_phrase

# A pattern is "high" or "low" in a column from this strength on: it wins 5 comparisons in 8.
CLEAR = 0.25
# A column outside the rule lends its name only from this strength on.
STRIKING = 0.6
# A value, or the lack of one, describes a pattern if this share of its rows have it.
NEARLY_ALL = 0.9
TRAITS = 2


class _Trait(NamedTuple):
    weight: float
    column: str
    phrase: str


def path_name(rule: Sequence[Condition]) -> str:
    """The published name: the conditions met on the way from the root."""
    return " → ".join(condition.text for condition in rule) or "all rows"


def name_patterns(
    rules: Mapping[int, Sequence[Condition]], profiles: Mapping[int, Sequence[Typical]]
) -> dict[int, str]:
    """A distinct short name for each pattern. Give profiles of the clustered columns alone."""
    traits = {pattern: _traits(rule, profiles.get(pattern, ())) for pattern, rule in rules.items()}
    names = {pattern: _join(found[:TRAITS]) for pattern, found in traits.items()}
    for longer in (lambda p: _join(traits[p][: TRAITS + 1]), lambda p: f"{names[p]} ({p})"):
        uses = Counter(names.values())
        names = {pattern: longer(pattern) if uses[name] > 1 else name for pattern, name in names.items()}
    return names


def _traits(rule: Sequence[Condition], typicals: Sequence[Typical]) -> list[_Trait]:
    by_column = {typical.column: typical for typical in typicals}
    found = []
    for condition in rule:
        column = condition.column
        typical = by_column.get(column, Typical(column, "number"))
        listed = condition.values or condition.excluded
        if condition.low is not None or condition.high is not None:
            level: Level = (
                "high" if typical.strength > CLEAR else "low" if typical.strength < -CLEAR else "medium"
            )
            phrase = level_phrase(column, level, typical.kind == "date")
        elif not listed:
            phrase = blank_phrase(column, condition.blanks)
        elif len(listed) == 1 and (answer := answer_of(listed[0])) is not None and typical.kind != "category":
            phrase = presence_phrase(column, answer == bool(condition.values))
        else:
            phrase = values_phrase(column, listed[:3], bool(condition.values), False)
        found.append(_Trait(abs(typical.strength), column, phrase))
    return sorted(found, reverse=True)


def _join(traits: Sequence[_Trait]) -> str:
    phrases = [trait.phrase for trait in traits]
    name = ("，" if all(map(is_chinese, phrases)) else ", ").join(phrases) or "all rows"
    return name[0].upper() + name[1:]
