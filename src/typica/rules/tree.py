"""The rule tree, as plain data. Every possible row reaches exactly one leaf."""

from dataclasses import dataclass
from typing import TypeAlias

Value: TypeAlias = bool | int | float | str


@dataclass(frozen=True)
class Leaf:
    pattern: int
    cluster: int


@dataclass(frozen=True)
class Split:
    """A row goes left if its number is below `threshold`, or its category is among `values`.

    Blanks go left if `blanks_left`. All else goes right, unseen categories too.
    """

    column: str
    threshold: float | None
    values: tuple[Value, ...]
    blanks_left: bool
    left: "Node"
    right: "Node"


Node: TypeAlias = Leaf | Split
