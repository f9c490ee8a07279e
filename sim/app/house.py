"""The form for one house rule. It asks whom the rule is for, and takes a game master's spellings."""

import json
import re
from typing import Any

from sim.study.paths import folded
from sim.systems import Moment
from sim.systems.house import fields_in_play, moments_of
from sim.systems.model import paths_of

from .controls import Control
from .desk import Desk
from .words import heading

_WHOM = re.compile(r"((?:target|attacker)\.side == '[ab]')(?: and (.+))?")
_LOOSER_THAN_AND = re.compile(r"\b(or|if)\b", re.I)
_A_SIDE = r"(\.side\s*(?:[=!]?=|is\b)\s*)[^\w\s]?(?:the )?(?:{})\b[^\w\s);]?"
_LEVELS = {"light": "1", "moderate": "2", "serious": "3", "deadly": "4"}
_SPELLINGS: dict[str, Any] = {
    _A_SIDE.format("party|players?|pcs?|heroes|team|runners"): r"\1'a'",
    _A_SIDE.format("foes?|enemy|enemies|npcs?|monsters"): r"\1'b'",
    r"(?<![\w.])(target\.|attacker\.|ally\.)?p\.([spe])\b\.?": lambda at: f"{at[1] or 'target.'}p{at[2].lower()}",
    r"(\blevel *(?:[<>=!]=?|is) *)\W?(light|moderate|serious|deadly)\b['”]?": lambda at: at[1] + _LEVELS[at[2].lower()],
    r"\b(target|attacker|ally) is (not )?(hurt|down|dead)\b": r"\2\1.\3",
    r"(roll\([^\w\s][^)]*\))|roll\((\d*d\d[^)]*)\)|\b(\d*d\d+)\b": lambda at: at[1] or f"roll('{at[2] or at[3]}')",
}
_EQUALS = re.compile(r"\s*(?:(?<![=!<>])==?(?![=<>])|\bis\b(?= ['0-9]))\s*")
_ACTIONS = ["kill(target)", "maim(target)", "harm(target, 1)", "heal(target, 1)", "flee(target)"]


class RuleForm:
    """The study's `if` is two fields here: `whom` the rule is for, and the rest of its `condition`."""

    def __init__(self, desk: Desk, name: str) -> None:
        self._desk, self.path, self.title = desk, ("rules", "house", name), heading(name)
        self.written = desk.at(self.path)
        self.own = [key for key in self.written if key not in ("about", "when", "if", "then", "uses")]
        self.moment = moments_of(desk.system).get(folded(self.written.get("when")), Moment("", {}))
        self.whom, self.condition = _split(self.written.get("if", ""))

    @property
    def numbers(self) -> list[Control]:
        uses = Control(self._desk, (*self.path, "uses"), "Uses a game, for each figure", self.title, "unlimited")
        return [uses, *(Control(self._desk, (*self.path, key), heading(key), self.title) for key in self.own)]

    def whom_choices(self) -> dict[str, str]:
        choices = {"": "Everyone", "target.side == 'a'": "The party", "target.side == 'b'": "Their foes"}
        if "attacker" in self.moment.figures or "attacker" in self.whom:
            choices |= {test: f"Attacks on {words.lower()}" for test, words in choices.items() if test}
            choices |= {"attacker.side == 'a'": "Attacks by the party", "attacker.side == 'b'": "Attacks by their foes"}
        return choices

    def names(self) -> dict[str, list[str]]:
        """What the rule can say at its moment."""
        moment, system = self.moment, self._desk.system
        parts = [*self._desk.counters, *paths_of(system.sheet), *fields_in_play(system)]
        read = [*self.own, *self._desk.numbers, *(each for each in moment.read_only if each not in moment.figures)]
        return {
            "It can change": list(moment.changes),
            "It can read": [*dict.fromkeys(read), "roll('1d6')"],
            "It can do": _ACTIONS[:2] if self.written.get("when") == "recovery" else _ACTIONS,
            "How badly hurt he is": [f"target.state == '{state}'" for state in system.states],
            **{f"The {who}'s stats and gear": [f"{who}.{part}" for part in parts] for who in moment.figures},
        }

    def write(self, field: str, typed: str) -> None:
        """Take one field. Then the rule holds just those of the desk's numbers that it reads."""
        rule, numbers = self.written, self._desk.numbers
        numbers |= {key: rule.pop(key) for key in self.own}
        if field == "when":
            self._move_to(typed)
        elif field == "whom":
            self.whom = typed
        elif field == "if":
            whom, self.condition = _split(_EQUALS.sub(" == ", _respelt(typed)))
            self.whom = whom or ("" if _WHOM.search(self.condition) else self.whom)
        elif field == "then":
            rule["then"] = re.sub(r"^([\w.]+)(?= *[-+*/]+[^=;]+$)", r"\1 = \1", _respelt(typed))  # as in `dice / 2`
        elif named := re.fullmatch(r"([^\W\d][\w ]*?)(?: *[=: ] *(-?(?:0|[1-9]\d{0,14})(?:\.\d+)?))?", typed.strip()):
            numbers[folded(named[1])] = json.loads(named[2] or "1")
        condition = f"({self.condition})" if self.whom and _LOOSER_THAN_AND.search(self.condition) else self.condition
        rule["if"] = " and ".join(filter(None, [self.whom, condition]))
        read = re.findall(r"(?<![\w.'\"])\w+", f"{rule['if']} {rule.get('then')}".lower())
        taken = [*rule, *self.moment.changes, *self.moment.read_only]
        rule |= {key: value for key, value in numbers.items() if key in read and key not in taken}

    def _move_to(self, when: str) -> None:
        """`whom` follows the moment, so that a rule for the party stays one."""
        old, self.moment = self.moment, moments_of(self._desk.system)[when]
        self.written["when"] = when
        (subject, *_), who = self.moment.figures, self.whom.partition(".")[0]
        if who and (old.figures.get(who) or who not in self.moment.figures):
            self.whom = self.whom.replace(who, subject)


def _split(condition: str) -> tuple[str, str]:
    """A test of a side that the whole condition rests on, if it begins with one, and the rest."""
    if not (found := _WHOM.fullmatch(condition.strip())):
        return "", condition
    whom, rest = found[1], found[2] or ""
    if bracketed := re.fullmatch(r"\(((?:[^()]|\([^()]*\))*)\)", rest):
        return whom, bracketed[1]
    return ("", condition) if _LOOSER_THAN_AND.search(rest) else (whom, rest)


def _respelt(typed: str) -> str:
    """A rule's text as a study must have it.

    >>> _respelt("target.side == 'party' and d6 > roll('2d4 + 1d4')")
    "target.side == 'a' and roll('d6') > roll('2d4 + 1d4')"
    >>> _respelt("d20 <= P.E. + attacker.P.S.")
    "roll('d20') <= target.pe + attacker.ps"
    """
    for spelling, meant in _SPELLINGS.items():
        typed = re.sub(spelling, meant, typed, flags=re.I)
    return typed.strip()
