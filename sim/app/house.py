"""The form for one house rule: its clauses in plain words, or its formulas in a game master's spellings."""

import json
import re
from itertools import accumulate
from typing import Any

from sim.errors import InputError
from sim.render.wording import listed
from sim.study.paths import folded
from sim.systems import Moment
from sim.systems.house import fields_in_play, moments_of
from sim.systems.model import paths_of

from .controls import Control
from .desk import Desk
from .phrases import NUMBER, Clause, Phrase, phrases_for, read_clause, wording
from .words import heading

_WHO = {"": "someone", "a": "one of the party", "b": "one of the enemy"}
_LOOSER_THAN_AND = re.compile(r"\b(or|if)\b", re.I)
_A_SIDE = r"(\.side\s*(?:[=!]?=|is\b)\s*)[^\w\s]?(?:the )?(?:{})\b[^\w\s);]?"
_LEVELS = {"light": "1", "moderate": "2", "serious": "3", "deadly": "4"}
_SPELLINGS: dict[str, Any] = {
    _A_SIDE.format("party|players?|pcs?|heroes|team|runners"): r"\1'a'",
    _A_SIDE.format("foes?|enemy|enemies|npcs?|monsters"): r"\1'b'",
    r"(?<![\w.])(target\.|attacker\.|ally\.)?p\.([spe])\b\.?": lambda at: f"{at[1] or 'target.'}p{at[2].lower()}",
    r"(\blevel *(?:[<>=!]=?|is) *)\W?(light|moderate|serious|deadly)\b['”]?": lambda at: at[1] + _LEVELS[at[2].lower()],
    r"\b(?:his )?(?:(\w+)(?:\.|'s ))?(?:wound|injury)[ _](?:penalt(?:y|ies)|modifiers?)\b": lambda at: (
        f"{at[1] or 'HE'}.injury_modifier"
    ),
    r"\b(?:int|floor|trunc|rounddown)\(([\w.]+) */ *([\w.]+)(?:, *0)?\)": r"(\1 // \2)",
    r"\b(target|attacker|ally) is (not )?(hurt|down|dead)\b": r"\2\1.\3",
    r"(roll\([^\w\s][^)]*\))|roll\((\d*d\d[^)]*)\)|\b((?:^\d*d\d+[-+x]\d+$)|\d*d\d+)\b": lambda at: (
        at[1] or f"roll('{at[2] or at[3]}')"
    ),
}
_EQUALS = re.compile(r"\s*(?:(?<![=!<>])==?(?![=<>])|\bis\b(?= ['0-9]))\s*")
_ACTIONS = ["kill(target)", "maim(target)", "harm(target, 1)", "heal(target, 1)", "flee(target)"]


class RuleForm:
    """The study's `if` is two things here: the side that the rule is for, `whom`, and its other `clauses`."""

    def __init__(self, desk: Desk, name: str) -> None:
        self._desk, self.path, self.title = desk, ("rules", "house", name), heading(name)
        self.written, self.moments = desk.at(self.path), moments_of(desk.system)
        self.own = [key for key in self.written if key not in ("about", "when", "if", "then", "uses")]
        self.when = folded(self.written.get("when") or ("wound" if "wound" in self.moments else "recovery"))
        self.when_words = wording(desk.system, "when")
        self.whom, self.clauses = "", dict[str, list[Clause]]()
        for field in ("if", "then"):
            self._read(field, self.written.get(field, ""))

    @property
    def moment(self) -> Moment:
        return self.moments.get(self.when, Moment("", {}))

    @property
    def he(self) -> str:
        """What a formula calls the figure that the moment happens to."""
        return next(iter(self.moment.figures))

    @property
    def numbers(self) -> list[Control]:
        uses = Control(self._desk, (*self.path, "uses"), "Times a game, for each", self.title, "unlimited")
        return [uses, *(Control(self._desk, (*self.path, key), heading(key), self.title) for key in self.own)]

    def formula(self, field: str, *first: str) -> str:
        parts = [*first, *(each.written(self.he) for each in self.clauses[field])]
        text = (" and " if field == "if" else "; ").join(parts)
        is_bracketed = text.count("(") == text.count(")") and not _outside_brackets(text).strip()
        return text[1:-1] if is_bracketed else text

    def suits(self, when: str) -> bool:
        """Whether the rule has this moment, and each of its phrases makes sense there."""
        phrases = [each.phrase for own in self.clauses.values() for each in own if each.phrase]
        return when in self.moments and all(when in each.moments for each in phrases)

    def offers(self, field: str) -> dict[Phrase, str]:
        """Each phrase that could be added, and the moment that the rule would then have. A formula holds it still."""
        is_free = all(each.phrase for own in self.clauses.values() for each in own)
        had, chosen = [each.phrase for each in self.clauses[field]], self.written.get("when") and self.when
        found = {}
        for phrase in phrases_for(self._desk.system, field):
            moments = [when for when in phrase.moments if self.suits(when) and (is_free or when == self.when)]
            if moments and phrase not in had:
                found[phrase] = self.when if chosen in moments else moments[0]
        return found

    def in_words(self) -> str:
        """The whole rule as a sentence for the post, if every part of it has words."""
        ifs, thens = (["".join(each.parts) for each in self.clauses[field]] for field in ("if", "then"))
        if not (thens and all([*ifs, *thens]) and self.when in self.when_words):
            return ""
        when = self.when_words[self.when].format(who=_WHO[self.whom])
        return f"When {listed([when, *ifs])}, {', and '.join(thens)}."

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

    def write(self, typed: str, field: str, part: str = "") -> None:
        """Take one field, or a `part` of If or Then. The rule then holds just those named numbers that it reads."""
        rule, numbers, told = self.written, self._desk.numbers, self.in_words()
        numbers |= {key: rule.pop(key) for key in self.own}
        if field == "when":
            self.when = typed
        elif field == "whom":
            self.whom = typed
        elif part:
            self._change_clause(self.clauses[field], self.offers(field), part, typed.strip())
        elif field == "if":
            self._read(field, _EQUALS.sub(" == ", _respelt(typed, self.he)))
        elif field == "then":  # `dice / 2` is short for `dice = dice / 2`
            self._read(field, re.sub(r"^([\w.]+)(?= *[-+*/]+[^=;]+$)", r"\1 = \1", _respelt(typed, self.he)))
        elif named := re.fullmatch(r"([^\W\d][\w ]*?)(?: *[=: ] *(-?(?:0|[1-9]\d{0,14})(?:\.\d+)?))?", typed.strip()):
            numbers[folded(named[1])] = json.loads(named[2] or "1")

        if field == "when" or any(self.clauses.values()):
            rule["when"] = self.when
        side = [f"{self.he}.side == '{self.whom}'"] if self.whom else []
        rule |= {"if": self.formula("if", *side), "then": self.formula("then")}
        if rule.get("about", "") in ("", told):  # words of the user's own are left alone
            self._desk.write((*self.path, "about"), self.in_words() or None)
        read = re.findall(r"(?<![\w.'\"])\w+", f"{rule['if']} {rule['then']}".lower())
        taken = [*rule, *self.moment.changes, *self.moment.read_only]
        rule |= {key: value for key, value in numbers.items() if key in read and key not in taken}

    def _read(self, field: str, text: str) -> None:
        parts = [each.strip() for each in (_conditions(text) if field == "if" else re.split("[;\n]", text))]
        for side in ("a", "b"):
            if field == "if" and (test := f"{self.he}.side == '{side}'") in parts:
                self.whom = side
                parts.remove(test)
        phrases = [each for each in phrases_for(self._desk.system, field) if self.when in each.moments]
        self.clauses[field] = [read_clause(each, phrases, self.he) for each in parts if each]

    def _change_clause(self, clauses: list[Clause], offers: dict[Phrase, str], part: str, typed: str) -> None:
        """`part` is `add`, `remove`, or the place of the clause whose number was typed."""
        if part == "add":
            for phrase in (each for each in offers if each.words == typed):
                self.when = offers[phrase]
                clauses.append(Clause("", phrase, _respelt("".join(re.findall(r"\{(.*)\}", typed)))))
        elif part == "remove":
            del clauses[int(typed)]
        elif re.fullmatch(NUMBER, number := _respelt(typed.strip("+%"))):
            clauses[int(part)] = clauses[int(part)]._replace(number=number)
        else:
            raise InputError("this needs a number, or dice such as 2d6")


def own_rules(desk: Desk) -> list[RuleForm]:
    """Those that the form shows, which are all but the ones that a phrase has brought."""
    brought = wording(desk.system, "counters")
    return [
        RuleForm(desk, name) for name, rule in (desk.at(("rules", "house")) or {}).items() if rule != brought.get(name)
    ]


def bring_rules(desk: Desk) -> None:
    """A phrase that sets a counter needs the rule that reads it. That comes last, and goes when the phrase does."""
    formulas = " ".join(each.phrase.formula for rule in own_rules(desk) for each in rule.clauses["then"] if each.phrase)
    for name, rule in wording(desk.system, "counters").items():
        paths = ("rules", "counters", name), ("rules", "house", name)
        for path in paths if desk.at(paths[1]) == rule else ():
            desk.write(path, None)
        for path, value in zip(paths, (0, dict(rule)), strict=True):
            if f"HE.{name}" in formulas and desk.at(path) is None:
                desk.write(path, value)


def _outside_brackets(text: str) -> str:
    """The text with spaces in place of each pair of brackets and all that it holds."""
    depths = accumulate((each == "(") - (each == ")") for each in text)
    return "".join(" " if depth or each == ")" else each for each, depth in zip(text, depths, strict=True))


def _conditions(text: str) -> list[str]:
    """The parts of an `if` that must all hold, each safe to join to others by `and`.

    >>> _conditions("a and (b and c or d)"), _conditions("a and b or c")
    (['a', '(b and c or d)'], ['(a and b or c)'])
    """
    if text.count("(") != text.count(")"):  # a slip, which stays as it was typed
        return text.split(" and ")
    if _LOOSER_THAN_AND.search(bare := _outside_brackets(text)):
        return [f"({text})"]
    cuts = [0, *(end for found in re.finditer(" and ", bare) for end in found.span()), len(text)]
    return [text[start:end] for start, end in zip(cuts[::2], cuts[1::2], strict=True)]


def _respelt(typed: str, he: str = "target") -> str:
    """A rule's text as a study must have it.

    >>> _respelt("target.side == 'party' and d6 > roll('2d4 + 1d4')")
    "target.side == 'a' and roll('d6') > roll('2d4 + 1d4')"
    >>> _respelt("ROUNDDOWN(damage/10, 0)")
    '(damage // 10)'
    >>> _respelt("tn - wound penalty", "attacker")
    'tn - attacker.injury_modifier'
    >>> _respelt("d20 <= P.E. + attacker.P.S.")
    "roll('d20') <= target.pe + attacker.ps"
    """
    for spelling, meant in _SPELLINGS.items():
        typed = re.sub(spelling, meant, typed, flags=re.I)
    return typed.replace("HE.", f"{he}.").strip()
