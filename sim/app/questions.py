"""Two questions that are asked with a button: which number meets a goal, and how one fight went."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from sim.errors import InputError
from sim.metric_catalogue import DEAD
from sim.montecarlo import Simulator
from sim.questions import TunePlan, trace
from sim.questions.plan import levels_of
from sim.render.estimates import spoken
from sim.render.wording import brief, sentence
from sim.study.paths import Table
from sim.systems.faults import Fault

from .answers import ShownPlan
from .desk import Desk
from .edits import value_of
from .form import Form
from .words import html

_MOST_SEARCHED = 20_000
_EVENTS_EITHER_SIDE = 3000


class GoalForm:
    """The goal as it stands, with something sensible for whatever has not been chosen."""

    def __init__(self, form: Form, plan: ShownPlan) -> None:
        self._view = view = form.desk.view
        self.numbers = {axis: each.full_label for axis, each in form.variables.items() if each.is_a_number}
        self.metric = plan.metrics[view["metric"] if view.get("metric") in plan.measures else next(iter(plan.measures))]
        self.control = form.variables[view["axis"] if view.get("axis") in self.numbers else next(iter(self.numbers))]
        axis, tried = self.control.axis, self.control.to_try()
        self.fields = [
            (f"target of {self.metric.name}", "to come to", "50%" if self.metric.share else 1),
            (f"least {axis}", "from", tried[0]),
            (f"most {axis}", "up to", min(2 * tried[-1] - tried[0], self.control.limits.get("le", float("inf")))),
        ]
        """Each field's key in the desk's `view`, its label, and what it is if left empty."""

    def tune(self) -> Table:
        """The goal as a study's `[tune]`. A share is a percentage, with or without its sign."""
        (target, *_), _, (top, *_) = self.fields
        wanted, least, most = (self._number(key, usual) for key, _, usual in self.fields)
        if self.metric.share and "%" not in self._view.get(target, "") and wanted >= 1:
            wanted /= 100
        if self.metric.share and not 0 <= wanted <= 1:
            raise Fault(("goal", target), "a share is from 0% to 100%")
        if least > most:
            raise Fault(("goal", top), f"this must be {brief(least)} or more")
        return {"metric": self.metric.name, "target": wanted, "vary": {self.control.axis: {"from": least, "to": most}}}

    def _number(self, key: str, usual: Any) -> Any:
        if type(number := value_of(self._view.get(key) or usual)) not in (int, float):
            raise Fault(("goal", key), "this needs a number")
        return number


def search(desk: Desk, simulator: Simulator) -> Iterator[Table]:
    """A search is judged on fresh dice. The figure given is from the study's own, as the answer's will be."""
    shown = ShownPlan(desk)
    goal = GoalForm(Form(desk), shown)
    others = {axis: values for axis, values in desk.study.get("sweep", {}).items() if axis != goal.control.axis}
    result = TunePlan(desk.loaded(sweep=others, targets=[], tune=goal.tune())).play(simulator)
    cell = result.plan.version(result.best)[result.cells.index(result.worst.cell)]
    (level,) = levels_of(goal.metric.name, [cell], simulator.tally([cell]))
    found = sentence(shown.told(goal.metric.in_words(spoken(goal.metric, level)) + result.where(cell)))
    best = result.best.get(goal.control.axis)
    yield {"html": html("goal", control=goal.control, best=best, found=found, is_reached=result.reached)}


def story(desk: Desk, simulator: Simulator) -> Iterator[Table]:
    plan = ShownPlan(desk)
    name = desk.view["story"] if desk.view.get("story") in plan.stories else next(iter(plan.stories))
    metric, first = plan.metrics[name], plan.cells[0]
    trials = min(first.trials, max(_MOST_SEARCHED // len(plan.cells), 100))
    try:
        told = trace(plan.study.pinned({"trials": trials}), where=name)
    except InputError as error:
        if "none of the" not in str(error):
            raise
        raise InputError(f"that never happened in {trials:,} {first.setup.scenario.noun}") from None
    cell = told.cells[told.cell]
    group = next(each for each in cell.setup.groups if each.who.path == metric.who.path)
    marks = _turning_points(told.rows, group.members, "is dead" if metric.meaning is DEAD else "is down")
    last = max(marks, default=0)
    events = list(enumerate(told.rows))[max(last - _EVENTS_EITHER_SIDE, 0) : last + _EVENTS_EITHER_SIDE]
    steps = [(when, list(own)) for when, own in groupby(events, lambda each: each[1]["when"])]
    title = plan.stories[name] + told.where(cell) + (" (part of a long story)" if len(events) < len(told.rows) else "")
    yield {"html": html("story", steps=steps, title=title, marks=marks, his=group.members, plan=plan)}


def _turning_points(events: list[Table], members: list[str], fate: str) -> dict[int, str]:
    """The places of the `fall` and the `death` of the first of a group who comes to this fate."""
    end = next((at for at, each in enumerate(events) if each["who"] in members and each["text"] == fate), None)
    if end is None or fate == "is down":
        return {} if end is None else {end: "fall"}
    his = [at for at in range(end) if events[at]["who"] == events[end]["who"]] or [end]
    last = {events[at]["text"]: at for at in his}
    death = last.get("state: dead", his[-1])  # one who lingers dies of the last thing that befalls him
    return ({last["is down"]: "fall"} if last.get("is down", end) < death else {}) | {death: "death"}
