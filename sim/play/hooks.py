"""How a trial calls each hook of a system, which the docs call a verb. Each checks what the hook gives back."""

import math
from numbers import Real
from typing import Any

from sim.errors import quoted
from sim.plugins.errors import BadResult
from sim.systems import Care, Figure, Order
from sim.systems.house.moments import BREATHER, END_ROUND, RECOVERY
from sim.systems.metrics import OwnMetric, is_a_word
from sim.systems.model import INSTANT

MOST_PASSES = 1000
_NUMBER = int, float, Real


def make(me: Figure) -> None:
    for name in me._trial.rolled_keys:
        setattr(me, name, me.roll(getattr(me._place.sheet, name), name))
    me._rules.make(me)


def order(me: Figure) -> tuple[float, int, int]:
    given = me._rules.order(me)
    if type(given) is int:
        return given, 1, 0
    rank, actions, first_pass = given if isinstance(given, Order) else (given, 1, 0)
    if not isinstance(rank, _NUMBER) or rank != rank:
        raise BadResult("order", f"order must return a number or a sim.Order, not {quoted(rank)}")
    for passes in (actions, first_pass):
        if not (isinstance(passes, int) and -MOST_PASSES <= passes <= MOST_PASSES):
            problem = f"an Order's actions and first_pass are whole numbers, {MOST_PASSES:,} at most"
            raise BadResult("order", f"{problem}, not {quoted(passes)}")
    return rank, actions, first_pass  # type: ignore[return-value]


def severity(me: Figure, rule: Any) -> Any:
    given = rule(me._rules, me)
    if not isinstance(given, _NUMBER) or given != given:
        raise BadResult("severity", f"severity must return a number, not {quoted(given)}")
    return given


def open_fight(me: Figure) -> None:
    me.house_rules("fight")


def turn(me: Figure, ally: Figure | None) -> bool:
    """Gives whether he still has the action to spend."""
    return me.house_rules("turn", acts=True, ally=ally)


def end_round(me: Figure) -> None:
    me._rules.end_round(me)
    if END_ROUND in me._rules.house.moments and not me.dead:
        me.house_rules("end_round")


def breather(me: Figure) -> None:
    if me._trial.breather:
        me._trial.breather(me._rules, me)
    if BREATHER in me._rules.house.moments and not me.dead:
        me.house_rules("breather")


def rejoin(me: Figure, care: Care, days: float) -> None:
    """So many days of his recovery, after which he is made ready to play."""
    me._trial.phase.is_recovery = True
    me._rules.recover(me, care, days)
    me._trial.phase.is_recovery = False
    me._trial.rejoin(me._rules, me, care, days)
    me.maimed, me.downtime = False, 0.0


def injure(me: Figure) -> None:
    me._rules.injure(me, me._trial.harm, me._place.side.care)


def recover(me: Figure, care: Care, horizon_days: float) -> None:
    if me.hurt and not me.dead:
        state = me.state
        returned = me._rules.recover(me, care, horizon_days)
        if returned is not None:
            raise BadResult("recover", "recover returns nothing; it sets me.downtime, in days")
        if not me.downtime >= 0:
            raise BadResult("recover", f"recover left a downtime of {me.downtime:g} days, and the least is 0")
        if RECOVERY in me._rules.house.moments and not me.dead and me.downtime <= horizon_days + INSTANT:
            me.downtime = max(me.house_rules("recovery", days=me.downtime, state=state), 0.0)


def figure_metric(me: Figure, metric: OwnMetric) -> float:
    if metric.counter is not None:
        return float(me._place.counters[metric.counter])
    return _measured(getattr(me._rules, metric.method)(me), metric)


def fight_metric(first: Figure, metric: OwnMetric, a: tuple[Figure, ...], b: tuple[Figure, ...]) -> float:
    return _measured(getattr(first._rules, metric.method)(a, b), metric)


def _measured(value: Any, metric: OwnMetric) -> float:
    """A metric's value as a number. For a word, that is its place among the metric's choices."""
    name = metric.method
    if value is None:
        return math.nan
    if metric.choices:
        if value not in metric.choices:
            problem = f"{name} returned {quoted(value)}, which is not among the words that it was known to give"
            raise BadResult(name, f'{problem}; list them all, as in -> Literal["fine", "scarred"]')
        return float(metric.choices.index(value))
    if metric.is_share is None and is_a_word(value):
        metric.see(value)
        return math.nan
    if not (isinstance(value, _NUMBER) or value in (False, True)) or not abs(value) < math.inf:
        rule = "a metric is a finite number, a bool, or None for none; one that gives words can give no numbers"
        raise BadResult(name, f"{name} returned {quoted(value)}; {rule}")
    if metric.is_share and value != 0 and value != 1:
        raise BadResult(name, f"{name} is a share, of True and False, but it returned {quoted(value)}")
    metric.see(value)
    return float(value)
