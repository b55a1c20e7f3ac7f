"""The command and the Python call that repeat a run."""

import shlex
from collections.abc import Iterator
from typing import Any

from typica.model.learnt import Learnt
from typica.options import flag


def shell_command(learnt: Learnt) -> str | None:
    """None where the run took a frame or a clusterer, which only Python can pass."""
    if learnt.source.origin == "frame" or _own_clusterer(learnt):
        return None
    name = learnt.source.name
    words = ["typica", "find", "./" * name.startswith("-") + name]
    for option, value in _options(learnt).items():
        for text in _typed(option, value):
            words += [f"{flag(option)}={text}"] if text.startswith("-") else [flag(option), text]
    return " ".join(map(shlex.quote, words))


def python_call(learnt: Learnt) -> str:
    arguments = ["table" if learnt.source.origin == "frame" else repr(learnt.source.name)]
    for option, value in _options(learnt).items():
        is_object = option == "method" and _own_clusterer(learnt)
        arguments.append(f"{option}={value}(...)" if is_object else f"{option}={value!r}")
    return f"typica.find({', '.join(arguments)})"


def _own_clusterer(learnt: Learnt) -> bool:
    return learnt.options.get("method", "auto") not in ("auto", "kmeans", "peaks")


def _options(learnt: Learnt) -> dict[str, Any]:
    """As they would be typed, and the same whether the model is fresh or was read back."""

    def plain(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: plain(item) for name, item in value.items()}
        return list(value) if isinstance(value, tuple) else value

    options = plain(learnt.options)
    return options | ({"k": options["k"][0]} if len(options.get("k", ())) == 1 else {})  # type: ignore[no-any-return]


def _typed(option: str, value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for column, setting in value.items():
            yield f"{column}={'<'.join(setting) if isinstance(setting, list) else setting}"
    elif option == "k" and isinstance(value, list):
        is_range = value == list(range(value[0], value[-1] + 1))
        yield f"{value[0]}..{value[-1]}" if is_range else ",".join(map(str, value))
    else:
        yield from map(str, value if isinstance(value, list) else [value])
