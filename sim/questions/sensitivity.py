"""Which rulings matter: how far each other reading moves a metric."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from sim.errors import InputError
from sim.metric_catalogue import FIRED, TOOK_EFFECT
from sim.montecarlo import Simulator, needed_for
from sim.montecarlo.estimates import UNDECIDED
from sim.montecarlo.intervals import ALPHA
from sim.play import Metric, Setup
from sim.render.answer import Answer
from sim.render.chart import Chart, Dimension, Wishes
from sim.render.estimates import RANGE, caveat, spoken, survivors_note, unsettled_by, value_text
from sim.render.output import Row
from sim.render.wording import brief, plain
from sim.study import Study
from sim.study.cells import refuse_too_many
from sim.study.paths import put, split
from sim.systems.settings import Setting, settings_of

from .changes import MOVED, SAME, Change, change_in, course_of_fights, distance
from .charting import change_point, finished, quantity_of
from .metric_selection import chosen, in_every_cell
from .plan import Plan
from .result import Result
from .result_notes import cautions
from .rules import default_values

MOST_READINGS_DRAWN = 15


class Reading(NamedTuple):
    """Another way to read one ruling, and the setup that plays it."""

    setting: Setting
    value: Any
    setup: Setup


class SensitivityPlan(Plan):
    def __init__(self, study: Study, metric: str | None = None) -> None:
        name = metric or study.saved.get("metric")
        super().__init__(study, [name or ""])
        setups = dict.fromkeys(cell.setup for cell in self.cells)
        self.readings = {setup: list(other_readings(setup)) for setup in setups}
        with study.blamed():
            if not name:
                first = self.cells[0].setup
                raise InputError(f"say which metric to watch, such as --metric {first.scenario.headline(first)[2]}")
            self.metric = in_every_cell(name, self.cells)
            if not any(self.readings.values()):
                raise InputError("these rules have no ruling with another reading")
            refuse_too_many(sum(cell.trials * (1 + len(self.readings[cell.setup])) for cell in self.cells))

    def play(self, simulator: Simulator) -> "SensitivityResult":
        cases = [
            [cell, *(replace(cell, setup=each.setup) for each in self.readings[cell.setup])] for cell in self.cells
        ]
        needed = needed_for([self.metric.name], self.readings)
        needed.update(each.name for each in course_of_fights(self.cells[0].setup))
        needed.update(each.name for each in self.cells[0].setup.measures if each.meaning in (FIRED, TOOK_EFFECT))
        results = simulator.simulate(cases, needed if len(cases) == 1 else None)  # only all can show an idle axis
        alpha = ALPHA / sum(len(case) - 1 for case in cases)
        as_written, reread, shifts = [], [], []
        for case, tallies in zip(cases, results, strict=True):
            before, *others = zip(case, tallies, strict=True)
            as_written.append(before)
            reread += others
            for reading, after in zip(self.readings[case[0].setup], others, strict=True):
                shifts.append((reading, change_in(self.metric.name, before, after, alpha)))
        shifts.sort(key=lambda pair: -distance(pair[1]))
        notes = cautions(self.study, ("", as_written), ("Under the other readings", reread))
        return SensitivityResult(self, notes, self.metric, shifts)


def other_readings(setup: Setup) -> Iterator[Reading]:
    """Each other reading of each ruling that these rules read. Where the study left the default, that is one."""
    rules = setup.rules
    defaults = default_values(type(rules))
    for setting in settings_of(rules):
        if setting.readings and not setting.why_unread(rules, setup.scenario.fights):
            default = defaults.get(setting.path, setting.value)
            for value in (default, *(each for each in setting.readings if each != default)):
                if value != setting.value:
                    reread = rules.model_validate(put(rules.model_dump(), split(setting.path), value))
                    yield Reading(setting, plain(value), replace(setup, rules=reread))


@dataclass(repr=False, eq=False)
class SensitivityResult(Result):
    metric: Metric
    shifts: Sequence[tuple[Reading, Change]]
    """Largest first."""

    def tidied(self) -> Iterator[Row]:
        for (setting, value, _), change in self.shifts:
            yield (
                {**change.cell.labels, "setting": f"rules.{setting.path}", "reading": value, **change.shift.columns()}
                | {"base": change.base.value, "verdict": change.verdict, "basis": setting.basis}
                | {"deaths_moved": change.deaths_moved}
            )

    def asked(self) -> Row:
        return {"metric": self.metric.name}

    def opening(self) -> str:
        return " ".join(self._what_matters())

    def own_answer(self) -> Answer:
        rows = [
            (each.cell, [setting.path, brief(value), value_text(each.metric, each.changed), *each.columns()])
            for (setting, value, _), each in self.shifts
        ]
        numeric = ["result", "change", RANGE]
        grid = self.grid(["setting", "if it is", *numeric, "verdict"], rows, numeric)
        title = f"{self.study.title} (what moves “{self.labels.heading(self.metric)}”)"
        sentences = [*([] if self.varied else [self._as_the_rules_stand()]), *self._what_matters()]
        return Answer(title, sentences, [grid], [*survivors_note(row[-1] for row in grid.rows), self.size()])

    def _as_the_rules_stand(self) -> str:
        base = self.shifts[0][1].base
        return f"As the rules stand, {self.metric.in_words(spoken(self.metric, base))}{caveat([base])}."

    def _what_matters(self) -> Iterator[str]:
        """An open question if any matters, since the other settings are as the rules say."""
        changes = [change for _, change in self.shifts]
        clear = [(reading, change) for reading, change in self.shifts if change.verdict in MOVED]
        unclear = [(reading, change) for reading, change in clear if reading.setting.basis == "assumed"]
        for (setting, value, _), change in (unclear or clear)[:1]:
            name, outcome = self.labels.path(f"rules.{setting.path}"), change.sentence(self.where(change.cell))
            kind = "open question" if unclear else "setting"
            yield f"The {kind} that matters most is “{name}”. If it is {brief(value)}, {outcome}."
        if unsettled := [each for each in changes if each.verdict == UNDECIDED]:
            why = unsettled_by(
                side for each in unsettled for side in (each.base, each.changed) if side.below or side.above
            )
            yield f"Readings that are undecided: {len(unsettled)} of {len(changes)}. To settle them, {why}."
        elif not clear:
            yield "No other reading of a ruling moves it by more than luck could."

    def chart(self, wishes: Wishes) -> Chart:
        """A tornado: the widest bars on top."""
        chart = Chart(size=self.size())
        chosen(wishes.metrics, {self.metric.name: self.metric})
        wishes.refuse_but("a sensitivity", "bars")
        moved = [(reading, change) for reading, change in self.shifts if change.verdict != SAME] or self.shifts
        if idle := len(self.shifts) - len(moved):
            chart.notes.append(f"Left out, for changing nothing: {idle} of {len(self.shifts)} readings.")
        moved = moved[: len(chart.first(len(moved), MOST_READINGS_DRAWN, "readings"))]
        names = [
            self.labels.valued(f"rules.{setting.path}", value)
            + f"{'' if setting.basis == 'assumed' else ' †'}{self.where(change.cell)}"
            for (setting, value, _), change in moved
        ]
        if any(reading.setting.basis != "assumed" for reading, _ in moved):
            chart.notes.append("† goes against what the rules say; the rest are open questions.")
        chart.lead = "" if self.varied else self._as_the_rules_stand()
        quantity = quantity_of(self.metric, self.metric.words, signed=True)
        chart.add(quantity, [Dimension(names)], lambda at: change_point(moved[at[0]][1]), ("bars", 0, None))
        return finished(chart)
