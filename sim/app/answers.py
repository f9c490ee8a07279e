"""The answer that follows each change: rough at once, then sharper, then with its picture."""

import threading
from base64 import b64encode
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from sim.errors import InputError
from sim.metric_catalogue import DEAD, DOWN
from sim.montecarlo import Simulator
from sim.montecarlo.blocks import effort_of
from sim.play import Metric
from sim.questions import RunPlan
from sim.questions.compare import ComparePlan
from sim.questions.party import is_ours
from sim.questions.result import Result
from sim.render.chart import Wishes
from sim.render.estimates import OTHER_SURVIVORS
from sim.render.plots import plot
from sim.render.pyplot import apart_from_pyplot
from sim.render.wording import brief, capital
from sim.study.paths import Path, Table

from .desk import Desk, loaded
from .words import html, plainly, with_names

_DRAWING = threading.Lock()
_ROUGH, _FAIR = 2000, 1e6
"""The effort of a first answer, which Python plays while the rules could not yet be translated, and of a second."""
_FEWEST_TRIALS, _MOST_WARNINGS, _NARROW_INCHES = 10, 3, 4
_NAMED_RULES = (("rules", "recipes"), ("rules", "house"), ("rules", "counters"))
_SHARED = ("title", "about", "sweep", "variants", "trials", "precision", "seed")
"""What a pinned study takes from the present one, so that both are played on the same dice."""
_SPREADS = {"downtime": "Days out of play, as curves", "ready_by": "Well by each day", "state": "How badly hurt"}


class ShownPlan(RunPlan):
    """A desk's study, with what the page offers to ask of it, in the page's words."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(loaded(desk.study))
        lone = [group.side for group in self.cells[0].setup.groups if group.name in ("a", "b")]
        self.names = {side: capital(desk.name_of_one(side)) for side in lone}

        metrics = sorted(self.metrics.values(), key=lambda each: (each.who.side == "b", bool(each.who.group)))
        self.measures = self._in_words(each for each in metrics if not each.is_detail and each.which in ("", 7, 30))
        figures = [each for each in metrics if not each.who.pooled]
        self.stories = self._in_words(each for fate in (DEAD, DOWN) for each in figures if each.meaning is fate)
        ours = {stem: [each for each in figures if stem in each.stems and is_ours(each)] for stem in _SPREADS}
        self.spreads = {stem: own for stem, own in ours.items() if len(own) > len({each.who for each in own})}
        self.pictures = {"": "What matters most"} | {stem: _SPREADS[stem] for stem in self.spreads} | self.measures

    def told(self, text: str) -> str:
        return plainly(with_names(text, self.names))

    def _in_words(self, metrics: Iterable[Metric]) -> dict[str, str]:
        return {each.name: capital(self.told(each.words)) for each in metrics}


def pinned(desk: Desk) -> Table:
    """The study to set beside this one. With none pinned and nothing varied, it is the same under the book's rules."""
    before = desk.before or desk.study
    if not (desk.before or desk.study.get("sweep")):
        sides = before.keys() & desk.layout.scenario.sides
        before = before | {"rules": {}} | {side: _without(desk.counters, before[side]) for side in sides}
    own = {name: value for name, value in before.items() if name not in _SHARED}
    return own | {name: desk.study[name] for name in _SHARED if name in desk.study}


def _without(counters: tuple[str, ...], side: Table) -> Table:
    tables = {key: _without(counters, each) for key, each in side.items() if isinstance(each, dict)}
    return {key: tables.get(key, each) for key, each in side.items() if key in tables or key not in counters}


def beside_before(desk: Desk, plan: RunPlan) -> RunPlan | ComparePlan:
    """The comparison with `pinned`, if that differs and is of the same game and the same kind of play."""
    before = Desk(study=pinned(desk))
    is_alike = before.game == desk.game and before.study["scenario"] == desk.study["scenario"]
    with suppress(InputError):
        if is_alike and any(changes_since(before.study, desk.study, plan)):
            return ComparePlan(loaded(before.study).pinned(plan.study.pins), {}, after=plan.study)
    return plan


@contextmanager
def drawing() -> Iterator[None]:
    """matplotlib's settings are the whole process's, so one thread draws at a time."""
    with _DRAWING, apart_from_pyplot():
        yield


def answer(desk: Desk, simulator: Simulator) -> Iterator[Table]:
    whole = ShownPlan(desk)
    page = partial(html, "answer", desk=desk, plan=whole, changes=[*changes_since(pinned(desk), desk.study, whole)])
    for trials, engine in _stages(whole):
        plan = RunPlan(whole.study.pinned({"trials": trials})) if trials else whole
        result = beside_before(desk, plan).play(replace(simulator, engine=engine))
        told = result.answer()
        warnings = [*dict.fromkeys([*result.cautions, *result.particular_notes])][:_MOST_WARNINGS]
        warnings += [note for note in told.notes if note.startswith(OTHER_SURVIVORS.strip())]
        notes = [note for note in told.notes if note not in (*warnings, *result.advice())]
        told = replace(told, sentences=told.sentences or [result.opening()], notes=notes)
        shown = page(answer=told, warnings=warnings, is_alone=result.plan is plan)
        played = f"{plan.cells[0].trials:,} {plan.cells[0].setup.scenario.noun}"
        yield {"answer": shown, "headline": whole.told(told.sentences[0]), "played": played, "rough": bool(trials)}
    yield {"picture": _picture(desk, result, whole)}


def _stages(plan: RunPlan) -> Iterator[tuple[int | None, str]]:
    """The trials and the engine of each answer. The last is the study's own."""
    trials = min(cell.trials for cell in plan.cells)
    effort = effort_of([plan.cells]) / trials
    if _FEWEST_TRIALS <= (rough := min(int(_ROUGH / effort), 200)) < trials:
        yield rough, "python"
    if _FEWEST_TRIALS <= (fair := int(_FAIR / effort)) < trials / 5:
        yield fair, "auto"
    yield None, "auto"


def changes_since(before: Table, after: Table, plan: RunPlan, path: Path = ()) -> Iterator[str]:
    """How a study differs from the pinned one. A group or a rule that comes or goes is one change."""
    holds_groups = any(each.is_named and (each.side,) == path for each in plan.cells[0].setup.groups)
    for key in after | before:
        old, new = before.get(key), after.get(key)
        if (holds_groups or path in _NAMED_RULES) and None in (old, new):
            yield f"{'without' if new is None else 'with'} {key}"
        elif isinstance(old, dict | None) and isinstance(new, dict | None):
            yield from changes_since(old or {}, new or {}, plan, (*path, key))
        elif old != new:
            values = ("the usual" if each is None else brief(each) for each in (old, new))
            yield f"{plan.labels.path('.'.join([*path, key]))}: {' → '.join(values)}"


def _picture(desk: Desk, result: Result, plan: ShownPlan) -> str:
    asked = desk.view.get("picture", "")
    kind = desk.view.get("kind") or ("heat" if len(plan.study.varied) == 2 else None)
    metrics = [asked] if asked in plan.measures else []
    if asked in plan.spreads:
        kind, metrics = None, [each.name for each in plan.spreads[asked]]

    def chart(wishes: Wishes) -> Any:
        """The page has its own title, and says itself what was changed."""
        return with_names(replace(result.chart(wishes), lead=""), plan.names)

    try:
        with drawing():
            wishes = Wishes(metrics, kind if plan.study.varied else None, x=None, by=None)
            figure = plot(chart, wishes, "", width=_NARROW_INCHES if desk.is_narrow else None)
            return html("picture", source=b64encode(figure.small_png()).decode(), words=figure.alt)
    except InputError as error:
        return html("picture", source="", words=str(error))
