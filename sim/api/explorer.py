"""A study with a control for each setting of its rules, for a notebook."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import replace
from html import escape
from typing import Any

from sim.errors import InputError
from sim.questions import RunResult
from sim.questions.command import Question
from sim.render.pyplot import apart_from_pyplot
from sim.render.wording import label, plain
from sim.study import Cells, Source, Study
from sim.study.files import parse_assignment
from sim.study.paths import leaves, split
from sim.systems.settings import Setting, settings_of

from .commands import Paths, pinned, run

_EFFORT = 200_000
"""Roughly the microseconds of play that a redraw may take."""
_FEWEST_TRIALS = 200
_HEADINGS = {
    "house": "House rules",
    "text": "What the rules say",
    "assumed": "Our rulings",
    "canon": "From the published game",
    "care": "Care",
}


def explore(
    study: Source,
    metric: str | Sequence[str] | None = None,
    *,
    set: Paths | None = None,
    trials: int | None = None,
    seed: int | None = None,
    workers: Any = None,
) -> "Explorer":
    """A plot of the study that is drawn again as you change its rules and care. The arguments are as for `run`.

    Unless `trials` is given, it plays as many as keep a redraw to about a second.
    """
    loaded = pinned(study, set, trials, seed)
    if trials is None:
        cells = Cells(loaded).build()
        affordable = _EFFORT / sum(cell.setup.scenario.effort(cell.setup) for cell in cells)
        loaded = loaded.pinned({"trials": min(cells[0].trials, max(_FEWEST_TRIALS, int(round(affordable, -2))))})
    return Explorer(loaded, metric, workers or 1)


class Explorer:
    """`controls` holds a widget for each dotted path, `result` the run on show, and `message` the line under it."""

    def __init__(self, study: Study, metric: str | Sequence[str] | None, workers: Any) -> None:
        try:
            import ipywidgets as widgets
        except ImportError:
            raise InputError('the explorer needs ipywidgets: run pip install ".[lab]" in the Woundlab folder') from None
        self._study, self._metric, self._workers, self._resetting = study, metric, workers, False
        self._setups = list(dict.fromkeys(cell.setup for cell in Cells(study).build()))
        self.controls: dict[str, Any] = {}
        self._written: dict[str, Any] = {}
        groups: dict[str, list[Any]] = {heading: [] for heading in _HEADINGS.values()}
        for each in self._settings():
            control = self.controls[each.path] = _control(widgets, each.value, each.choices)
            control.tooltip, self._written[each.path] = each.about, control.value
            control.observe(self._changed, "value")
            name = widgets.Label(each.path.removeprefix("rules."), tooltip=each.about, layout={"width": "14em"})
            heading = _HEADINGS["care" if each.path.startswith("care.") else each.basis]
            groups[heading].append(widgets.HBox([name, control]))
        groups = {heading: rows for heading, rows in groups.items() if rows}

        self._picture = widgets.Image(format="png", layout={"max_width": "740px", "width": "100%"})
        self.message = widgets.HTML()
        reset = widgets.Button(description="Reset")
        reset.on_click(lambda _: self.reset())
        tabs = widgets.Accordion(
            [widgets.VBox(rows) for rows in groups.values()], titles=list(groups), selected_index=0
        )
        sides = [widgets.VBox([tabs, reset]), widgets.VBox([self._picture, self.message], layout={"flex": "1 1 26em"})]
        self.widget = widgets.Box(sides, layout={"flex_flow": "row wrap", "align_items": "flex-start"})
        self._draw()

    @property
    def changes(self) -> dict[str, Any]:
        """The paths that have been moved and are read, fit to pass to `sim.compare`."""
        moved = {path: each for path, each in self.controls.items() if each.value != self._written[path]}
        return {
            path: parse_assignment(f"{path}={each.value}")[1] if isinstance(each.value, str) else each.value
            for path, each in moved.items()
            if not each.disabled
        }

    def reset(self) -> None:
        """Put every control back to the study's own value."""
        self._resetting = True
        for path, control in self.controls.items():
            control.value = self._written[path]
        self._resetting = False
        self._changed()

    def _settings(self) -> list[Setting]:
        """Each value that is the same in every cell and is not swept, under its whole path."""
        found: dict[str, list[Setting]] = {}
        for setup in self._setups:
            for each in (*settings_of(setup.rules, "rules."), *settings_of(setup.care, "care.")):
                if setup.scenario.fights or not each.fights_only:
                    for steps, value in leaves({each.path: each.value}):
                        path = ".".join(steps)
                        found.setdefault(path, []).append(replace(each, path=path, value=plain(value)))
        swept = [path for axis in self._study.axes for path in axis.paths]
        same = [first for first, *others in found.values() if all(each.value == first.value for each in others)]
        return [each for each in same if not any(split(each.path)[: len(path)] == path for path in swept)]

    def _dim_unread(self) -> None:
        """A setting that hangs on another is off while no cell would read it."""
        read: dict[str, bool] = {}
        for setup in self._setups:
            for each in settings_of(setup.rules):
                now = [self.controls.get(f"rules.{name}") for name in each.when]
                values = [c.value if c else getattr(setup.rules, name) for c, name in zip(now, each.when, strict=True)]
                name = each.path.partition(".")[0]
                read[name] = read.get(name, False) or values == list(each.when.values())
        for path, control in self.controls.items():
            control.disabled = path.startswith("rules.") and not read[path.split(".")[1]]

    def _draw(self) -> None:
        self._dim_unread()
        study = self._study.pinned(self.changes)
        self.result: RunResult = run(study, workers=self._workers)
        with apart_from_pyplot():
            self._picture.value, _ = self.result.plot(self._metric)._repr_png_()
        question = Question(study)
        self.message.value = f"<code>{escape(question.command())}</code>" if question.has_file else ""

    def _changed(self, _: object = None) -> None:
        if not self._resetting:
            try:
                self._draw()
            except InputError as error:
                self.message.value = f"<strong>Not redrawn.</strong> {escape(str(error))}"

    def _repr_mimebundle_(self, **options: Any) -> Mapping[str, Any]:
        """The controls where there is a kernel to run them, and elsewhere the picture."""
        still = {
            "text/plain": f"An explorer of {self._study.name}",
            "image/png": b64encode(self._picture.value).decode(),
        }
        return {**self.widget._repr_mimebundle_(**options), **still}


def _control(widgets: Any, value: Any, choices: Sequence[Any]) -> Any:
    """Whatever has no widget of its own is typed as TOML."""
    look = {"value": value, "layout": {"width": "12em"}}
    if choices:
        return widgets.Dropdown(options=choices, **look)
    if isinstance(value, bool):
        return widgets.Checkbox(indent=False, **look)
    if isinstance(value, int):
        return widgets.IntText(**look)
    if isinstance(value, float):
        return widgets.FloatText(step=1, **look)
    return widgets.Text(**look | {"value": "" if value is None else label(value)}, continuous_update=False)
