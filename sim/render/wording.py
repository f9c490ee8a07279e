"""Numbers, lists and a study's values in words."""

import json
import re
from collections.abc import Mapping, Sequence
from enum import Enum
from typing import Any


def percent(share: float) -> str:
    """Roughly, but never rounded to none or all."""
    if 0 < share < 0.001:
        return "under 0.1%"
    if 0.999 < share < 1:
        return "over 99.9%"
    return f"{100 * share:.1f}".removesuffix(".0") + "%"


def odds(rate: float, per: str) -> str:
    """How often something happens, as a person would say it.

    >>> odds(0.127, "fight"), odds(0.0008, "fight"), odds(0, "fight")
    ('about once in 8 fights', 'about once in 1,200 fights', 'in no fight')
    >>> odds(0.29, "fight"), odds(0.7, "fight")
    ('about 3 times in 10 fights', 'about 0.7 times a fight')
    """
    if not rate:
        return f"in no {per}"
    if rate > 0.4:
        return f"about {rate:.2g} times a {per}"
    if rate > 0.27:  # where "once in 3" and "once in 4" are both a poor fit
        return f"about {10 * rate:.0f} times in 10 {per}s"
    return f"about once in {float(f'{1 / rate:.2g}'):,.0f} {per}s"


def capital(text: str) -> str:
    """With a capital letter, unless it begins with the side that a study calls a or b."""
    return text if re.match(r"[ab]\b(?! (figure|hero|seat|fight|character))", text) else text[:1].upper() + text[1:]


def sentence(text: str) -> str:
    return capital(text) + ("" if text.endswith((".", "?", "!")) else ".")


def listed(words: Sequence[str], link: str = "and") -> str:
    """Such as `Ann, Bo and Cy`."""
    return f"{', '.join(words[:-1])} {link} {words[-1]}" if len(words) > 1 else "".join(words)


def plain(value: Any) -> Any:
    """An enum's member as a study writes it, which is by its value."""
    return value.value if isinstance(value, Enum) else value


def label(value: Any) -> str:
    """A study's value as text: a word as it is, and anything else as compact TOML."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key} = {_written(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_written, value))}]"
    return value if isinstance(value, str) else json.dumps(value)


def _written(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else label(value)


def brief(value: object) -> str:
    """A setting's value for a reader: 7 and not 7.0, and a list or a table of one number as `all 0`."""
    parts = list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []
    if len(parts) > 1 and len(set(map(label, parts))) == 1:
        return f"all {brief(parts[0])}"
    if isinstance(value, dict):
        return ", ".join(brief(each) if key == "preset" else f"{key} {brief(each)}" for key, each in value.items())
    return label(value).removesuffix(".0") if isinstance(value, float) else label(value)


def assignments(values: Mapping[str, Any]) -> str:
    """Paths and their values as a study writes them, for a message: `a.armor = 4, care.level = rest`."""
    return ", ".join(f"{path} = {label(value)}" for path, value in values.items())
