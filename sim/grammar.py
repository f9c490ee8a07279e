"""Agreement of number: a count with its noun, and a side's name with its verb."""

import re

_SPELLED = ("no", "one", "two", "three", "four", "five", "six")
_PLURAL_VERBS = {"is": "are", "has": "have", "goes": "go", "misses": "miss"}
_PLURAL_ENDING = re.compile(r"((?<=x)es|(?<=ss)es|(?<!s)s)(?=$| an? )")


def counted(number: float | str, unit: str) -> str:
    """A number with a unit that is given in the plural. A small count is spelled out, unless it is text already.

    >>> counted(1, "hit points"), counted(3, "targets"), counted("1", "boxes"), counted("1.5", "days")
    ('one hit point', 'three targets', '1 box', '1.5 days')
    >>> counted("1", "times a duel"), counted(2, "times"), counted("1", "characters a fight")
    ('once a duel', 'twice', '1 character a fight')
    """
    figures = number if isinstance(number, str) else f"{number:,g}"
    if figures in ("1", "2") and unit.partition(" ")[0] == "times":
        return ("once" if figures == "1" else "twice") + unit.removeprefix("times")
    if figures == "1":
        unit = _PLURAL_ENDING.sub("", unit, count=1)
    amount = _SPELLED[int(number)] if number in range(len(_SPELLED)) else figures
    return f"{amount} {unit}".strip()


def doing(side: str, verb: str) -> str:
    """A side's name with a verb that agrees with it.

    >>> doing("the runners", "wins"), doing("the party", "wins"), doing("Ares", "is")
    ('the runners win', 'the party wins', 'Ares is')
    """
    return f"{side} {_PLURAL_VERBS.get(verb, verb.removesuffix('s')) if _is_plural(side) else verb}"


def someone_in(side: str) -> str:
    """One or more members of a side.

    >>> someone_in("the party"), someone_in("the runners")
    ('someone in the party', 'at least one of the runners')
    """
    return f"at least one of {side}" if _is_plural(side) else f"someone in {side}"


def _is_plural(side: str) -> bool:
    return bool(re.search(r"[^sui']s$", side)) and (side.islower() or side.casefold().startswith("the "))
