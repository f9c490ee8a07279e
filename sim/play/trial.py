"""The objects of one trial: its sides, each figure's place on one, and how a rule is called with its dice.

This and the modules that play on it are plain Python about one trial. They are translated along with the rules.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

from sim.dice import Log, Luck
from sim.dice.keys import NO_SALT, draw, salt
from sim.plugins.checks import later_verb
from sim.systems import Care, Figure, Model, System
from sim.systems.figure import FieldItems, fields_of, new_figure
from sim.translate import Case, Record, Scratchpad, left_out

from .cell import Cell, Group
from .tactics import SIDES


class Verdict:
    UNDECIDED = 0
    """Once the fight is over: it was cut off."""
    B_WINS = 1
    A_WINS = 2
    BOTH_BEATEN = 3
    STALEMATE = 4
    """Nobody could ever act again."""


class Phase(Scratchpad):
    """Where the trial has got to, for the rules that need to know."""

    def __init__(self) -> None:
        self.is_making = self.is_fight = self.is_recovery = False
        self.is_house_action = False
        """Whether a house rule's `harm` or `heal` is in hand, which sets off no other rule."""
        self.round = 0
        """The round in hand, and 0 outside the rounds of a fight."""
        self.resized: dict[Any, Any] = {}
        """The lists in figures' fields whose lengths are wrong just now, each with the line that made it so."""


class Place(Record):
    """A figure's part in the trial: where he stands, and what became of him."""

    unmade: Figure
    met_in: tuple[bool, ...]
    """In an evening or a campaign: how he stood before he was made, and for each encounter whether he is in it."""

    def __init__(self, trial: "Trial", side: "Side", group: Group, sheet: Model, name: str) -> None:
        self.side, self.group, self.sheet, self.name = side, group, sheet, name
        self.key: int = NO_SALT
        """All his dice follow from it."""
        links = {"_rules": trial.rules, "_trial": trial, "_place": self, "_luck": trial.luck, "_log": trial.log}
        self.start = new_figure(trial.rules.figure, sheet, **links)
        self.figure, self.before = self.new_twin(), self.new_twin()
        """`before` is for telling whether some rounds have changed him."""
        self.withdraws_at = trial.rules.states.index(group.withdraws_at) if group.withdraws_at else 0
        self.spent = [0] * max(len(trial.rules.house), 1)
        """His uses of each house rule in this game."""
        self.specials_used = [0] * max(len(group.specials), 1)
        starts = {each.name: each.start for each in trial.rules.house.counters}
        self.first_counters = tuple(dict(group.counters).get(name, start) for name, start in starts.items()) or (0,)
        self.counters = list(self.first_counters)

        self.actions_to_come = self.actions_lost = 0
        """In this round. He loses his last ones."""
        self.was_attacked = False
        """Whether the special in hand has been played against him."""
        self.was_present = True
        self.came = self.is_present = self.is_in_front = True
        """Whether he began this fight, has not fled from it, and is in this round's front line."""
        self.fled = self.left_behind = self.bled_first = self.was_maimed = False
        self.last_fight = 0
        """The last of an evening's fights that he began, from 1."""

        self.state, self.hurt, self.down = 0, False, False
        """As the blows left him."""
        self.dead, self.maimed, self.downtime = False, False, 0.0
        """As recovery left him. Downtime is infinite for the dead and the unhealed."""
        self.care: Care = side.care
        self.metrics = [math.nan] * max(len(trial.figure_metrics), 1)

    def new_twin(self) -> Figure:
        twin = object.__new__(type(self.start))
        vars(twin).update(vars(self.start))
        for name in twin._lists:
            vars(twin)[name] = FieldItems(twin, getattr(type(twin), name), vars(twin)[name])
        return twin

    @property
    def stands(self) -> bool:
        return self.is_present and not self.figure._down

    @property
    def is_there(self) -> bool:
        return self.is_present and not self.figure._dead

    def flee(self, words: str) -> None:
        """If he is standing, he leaves the fight and the rest of the game."""
        trial = self.figure._trial
        if self.stands and trial.scenario.fights and not (trial.phase.is_making or trial.phase.is_recovery):
            self.figure.note(words)
            self.fled, self.is_present = True, False
            trial.see_news(self)


class Side(Record):
    enemy: "Side"

    def __init__(self, trial: "Trial", cell: Cell, letter: str) -> None:
        setup = cell.setup
        self.letter, self.name, self.tactics = letter, setup.name_of(letter), getattr(setup.battle, letter)
        self.care = setup.care_by_side.get(letter, setup.care)
        self.is_surprised = setup.battle.surprise not in ("none", letter)
        self.morale = salt("morale", SIDES.index(letter))
        self.places = tuple(
            Place(trial, self, group, sheet, name)
            for group, sheet in zip(setup.groups, cell.sheets, strict=True)
            if (group.side == "b") == (letter == "b")
            for name in group.members
        )
        self.has_tenders = any(place.group.tends for place in self.places)
        self.line = list(self.places)
        """Its first `in_line` items are those of the front line who stand."""
        self.began = self.standing = self.in_line = len(self.places)
        self.broke = self.needs_counting = False


class Trial(Record):
    def __init__(self, cell: Cell, log: Log | None) -> None:
        setup, system = cell.setup, type(cell.setup.rules)
        self.scenario: Any = setup.scenario
        self.rules, self.harm, self.log = setup.rules, cell.harm, log
        self.max_rounds, self.horizon_days = setup.max_rounds, setup.horizon_days
        self.rolled_keys = tuple(name for name, field in fields_of(system.figure).items() if field.how.rolled_from)
        self.special_keys = setup.special_keys
        metrics = setup.own_metrics
        self.figure_metrics = tuple(each for each in metrics if not each.of_fights)
        self.fight_metrics = tuple(each for each in metrics if each.of_fights)
        self.severity, self.rejoin = later_verb(system, "severity"), later_verb(system, "rejoin")
        self.breather = None if (verb := later_verb(system, "breather")) is System.breather else verb
        self.begins_rounds, self.ends_rounds, self.settles = (
            getattr(system, hook) is not getattr(System, hook) for hook in ("begin_round", "end_round", "settle")
        )
        self.bed_rest = _bed_rest(system.care)
        self.luck, self.phase = Luck(), Phase()
        self.key: int = NO_SALT
        """For the dice that are nobody's own."""

        self.sides = a, b = tuple(Side(self, cell, letter) for letter in SIDES)
        a.enemy, b.enemy = b, a
        self.places = a.places + b.places
        self.is_duel = len(a.places) == len(b.places) == 1
        self.may_withdraw = tuple(each for each in self.places if each.group.withdraws_at)
        self.may_break = tuple(each for each in self.sides if each.tactics.breaks_at is not None)

        self.rounds = 0
        """How many the last fight took."""
        self.rounds_to_hurt = 0
        """A fight is cut off if nobody has been hurt by then, unless it is 0."""
        self.verdict = Verdict.UNDECIDED
        self.needs_counting = False
        """Whether anyone has fallen, fled or got up since the sides were counted."""
        self.could_differ = False
        """Whether chance, the round's number or a rule's uses came into this round, so that the next might differ."""
        self.is_bloodied = False
        self.bloodied_at: int = NO_SALT
        self.fired = [0] * max(len(self.rules.house), 1)
        self.took_effect = list(self.fired)
        """How often each house rule has fired, and how often that changed anything."""
        self.metrics = [math.nan] * max(len(self.fight_metrics), 1)

    def case(self) -> Case:
        tables = {"trial": [self], "sides": self.sides, "places": self.places}
        twins = {name: [getattr(each, name) for each in self.places] for name in ("start", "before")}
        return Case(tables | {"figures": [each.figure for each in self.places]}, twins)

    def call_hook(self, hook: Callable[..., Any], place: Place, moment: int, *arguments: Any) -> Any:
        """Call one of the rules for one figure, with his dice for this moment."""
        luck = self.luck
        luck.key, luck.moment = draw(place.key, moment), moment
        answer = hook(place.figure, *arguments) if arguments else hook(place.figure)  # a plain call is far quicker
        if luck.rolls and self.phase.is_fight:
            self.could_differ = True
        luck.end()
        return answer

    def read_round(self) -> int:
        """For a rule, which may then play the next round differently."""
        self.could_differ = True
        return self.phase.round

    def see_news(self, place: Place) -> None:
        """A figure has fallen, fled or got up."""
        self.needs_counting = place.side.needs_counting = True

    def see_hurt(self, place: Place) -> None:
        """A figure is hurt for the first time."""
        if not self.is_bloodied:
            self.is_bloodied, self.bloodied_at = True, self.luck.moment
        place.bled_first = self.bloodied_at == self.luck.moment

    @left_out
    def heading(self, text: str) -> None:
        if self.log:
            self.log.heading(text)

    @left_out
    def tell_of(self, side: Side, text: str) -> None:
        """A line in the trace for a whole side."""
        if self.log:
            self.log.noted(side.name, text)


@cache
def _bed_rest(care: type[Care]) -> Care:
    return care(level="rest")
