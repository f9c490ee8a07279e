"""The one fight, for duels, battles, evenings and campaigns alike."""

from operator import attrgetter
from typing import NamedTuple

from sim.dice.keys import draw, numbered_salt, salt
from sim.systems.house.moments import END_ROUND, FIGHT

from . import hooks
from .actions import act
from .morale import test_morale, withdraw
from .sides import count_sides, form_lines, take_stock
from .trial import Place, Trial, Verdict

ONLY_FIGHT = salt("fight")
_OPEN, _BEGIN, _ORDER, _TIES, _END, _SETTLE = map(salt, ("open", "begin", "order", "ties", "end", "settle"))


class Turn(NamedTuple):
    """A figure acts in each pass of the round from `first` up to `end`."""

    rank: float
    tie_break: int
    place: Place
    first: int
    end: int


_IN_ORDER, _FIRST_PASS, _END_PASS = attrgetter("rank", "tie_break"), attrgetter("first"), attrgetter("end")


def fight(trial: Trial, moment: int, name: str = "") -> None:
    """Those who came fight it out. `moment` tells its dice from any other fight's, and `name` is for the trace."""
    begin(trial, moment)
    was_idle = False
    for round in range(1, trial.max_rounds + 1 if trial.verdict == Verdict.UNDECIDED else 0):
        if was_idle:
            remember_everyone(trial)
        trial.rounds, trial.could_differ = round, False
        is_idle = play_round(trial, round, moment, name)
        is_stuck = was_idle and is_idle and not (trial.could_differ or has_changed(trial))
        if is_stuck and trial.verdict == Verdict.UNDECIDED:
            trial.verdict = Verdict.STALEMATE
            trial.places[0].figure.note("can never act again, and nor can anyone else")
        if trial.verdict != Verdict.UNDECIDED or (round == trial.rounds_to_hurt and not trial.is_bloodied):
            break
        was_idle = is_idle
    settle(trial, moment, name)


def begin(trial: Trial, moment: int) -> None:
    trial.verdict, trial.rounds, trial.phase.is_fight = Verdict.UNDECIDED, 0, True
    for place in trial.places if FIGHT in trial.rules.house.moments else ():
        if place.came and not place.figure._dead:
            trial.call_hook(hooks.open_fight, place, draw(moment, _OPEN))
    for side in trial.sides:
        side.began, side.broke, side.needs_counting = sum(place.came for place in side.places), False, True
    count_sides(trial)


def remember_everyone(trial: Trial) -> None:
    for place in trial.places:
        place.before.take_fields(place.figure)
        place.was_present = place.is_present


def has_changed(trial: Trial) -> bool:
    for place in trial.places:
        if place.is_present != place.was_present or not place.figure.has_fields_of(place.before):
            return True
    return False


def play_round(trial: Trial, round: int, fight_moment: int, name: str) -> bool:
    """Play one round, and give whether nobody had an action in it."""
    trial.phase.round = round
    trial.heading(f"{name}, round {round}" if name else f"Round {round}")
    moment = draw(fight_moment, numbered_salt(round, "round"))
    front = trial.places if trial.is_duel else form_lines(trial)

    is_over = False
    if trial.begins_rounds:
        for place in front:
            trial.call_hook(trial.rules.begin_round, place, draw(moment, _BEGIN))
        is_over = take_stock(trial)
    ordering, ties = draw(moment, _ORDER), draw(moment, _TIES)
    turns = sorted([turn_of(trial, place, ordering, ties) for place in front], key=_IN_ORDER, reverse=True)
    if not (take_stock(trial) or is_over):
        take_turns(trial, turns, moment)
    for place in front:
        place.actions_to_come = place.actions_lost = 0

    if trial.ends_rounds or END_ROUND in trial.rules.house.moments:
        ending = draw(moment, _END)
        for place in trial.places:
            if place.came and not place.figure._dead:
                trial.call_hook(hooks.end_round, place, ending)
        take_stock(trial)
    if trial.may_withdraw and trial.verdict == Verdict.UNDECIDED:
        withdraw(trial)
        take_stock(trial)
    if trial.may_break and trial.verdict == Verdict.UNDECIDED:
        test_morale(trial, moment)
        take_stock(trial)
    trial.phase.round = 0
    return max(turn.end - turn.first for turn in turns) <= 0


def turn_of(trial: Trial, place: Place, moment: int, ties: int) -> Turn:
    rank, actions, first = trial.call_hook(hooks.order, place, moment)
    place.actions_to_come = 0 if place.side.is_surprised and trial.phase.round == 1 else actions
    return Turn(rank, draw(place.key, ties) >> 34, place, first, first + actions)


def take_turns(trial: Trial, turns: list[Turn], moment: int) -> None:
    """In each pass, those who are due act in order. If a front line falls, the rest of the round's actions are lost."""
    for side in trial.sides if trial.log and trial.phase.round == 1 else ():
        if side.enemy.is_surprised:
            trial.tell_of(side, "has surprise, and alone acts in this round")
    for this_pass in range(min(map(_FIRST_PASS, turns)), max(map(_END_PASS, turns))):
        for _, _, place, first, end in turns:
            is_surprised = place.side.is_surprised and trial.phase.round == 1
            if first <= this_pass < end - place.actions_lost and not is_surprised:
                place.actions_to_come = end - this_pass - 1
                if trial.is_duel or place.stands:
                    act(trial, place, moment, this_pass - first)
                    if take_stock(trial):
                        return


def settle(trial: Trial, moment: int, name: str) -> None:
    """Those of the losing side who are then down, alive and have not fled are left behind."""
    trial.heading(f"{name}, afterwards" if name else "After the fight")
    for place in trial.places if trial.settles else ():
        if place.came and not place.figure._dead:
            trial.call_hook(trial.rules.settle, place, draw(moment, _SETTLE))
    trial.phase.is_fight = False
    for place in trial.places:
        me, has_lost = place.figure, trial.verdict == (Verdict.B_WINS if place.side.letter == "a" else Verdict.A_WINS)
        if has_lost and place.is_there and me._down:
            place.left_behind, is_killed = True, place.side.tactics.if_beaten == "killed"
            me.note("is left behind, and killed" if is_killed else "is left behind")
            if is_killed:
                me._dead = True
