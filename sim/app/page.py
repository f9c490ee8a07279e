"""Answer one edit: the new link, and the form with any fault marked at its field."""

import json
import re
from typing import Any

from sim.errors import InputError, RunError
from sim.plugins.registry import RULESETS
from sim.questions.rules import summary
from sim.render.wording import sentence
from sim.study.paths import Path, Table, folded
from sim.systems.faults import Fault

from .answers import ShownPlan
from .desk import Desk
from .edits import StudyEdit
from .form import SIDE_NAMES, Form
from .opening import example_titles
from .questions import GoalForm
from .scenes import encounters
from .spreadsheet import SheetEdit, SheetReading
from .words import html, plainly

_PLAYS = {"injury": "One hit", "duel": "A duel", "battle": "A battle", "evening": "An evening", "campaign": "A year"}


def complaint_about(error: BaseException, edited: Path = ()) -> Table:
    """What is wrong, and at which `path`. An error that names none is laid at the field that was last edited."""
    cause: BaseException | None = error
    while cause and not isinstance(cause, Fault):
        cause = cause.__context__
    path, problem = edited, str(error).removeprefix("study: ")
    if isinstance(cause, Fault) and cause.path:
        path, problem = tuple(".".join(cause.path).split(".")), cause.problem
    problem = re.sub(r"^[\w.]+\.\w+: ", "", problem).replace("no cell reads this setting: it", "this")
    is_code = "'" in problem or "=" in problem or path[-1:] in (("if",), ("then",))
    return {"path": path, "text": sentence(problem if is_code else plainly(problem))}


def edited(desk: Desk, edit: str | None, path: Path, value: Any) -> Table:
    """An edit that cannot be made at all is refused, and leaves the desk as it was."""
    try:
        editor = (SheetEdit if edit and path[:1] == ("sheet",) else StudyEdit)(desk.model_copy(deep=True), path)
        if edit:
            vars(type(editor))[edit.lstrip("_")](editor, value)
        return _shown(editor.desk, path)
    except InputError as error:
        return _shown(desk, path) | {"refusal": complaint_about(error) | {"path": path}}


def _shown(desk: Desk, path: Path) -> Table:
    form, plan, fault = Form(desk), None, None
    try:
        plan = ShownPlan(desk)
    except (InputError, RunError) as error:
        fault = _where_typed(complaint_about(error, path), desk)
    page = html(
        "form",
        desk=desk,
        form=form,
        encounters=encounters(desk),
        reading=desk.sheet and SheetReading(desk),
        plan=plan,
        goal=plan and GoalForm(form, plan),
        examples=example_titles(),
        rulesets=[(system.family or "Other games", name, summary(system)) for name, system in RULESETS.items()],
        scenarios=_PLAYS,
        side_names=SIDE_NAMES,
    )
    question = [desk.study, desk.before, desk.view.get("picture"), desk.view.get("kind"), plan and plan.study.fighters]
    return {"link": desk.link(), "form": page, "question": json.dumps(question), "fault": fault}


def _where_typed(fault: Table, desk: Desk) -> Table:
    """A recipe's number is checked in the rules that it stands for, and a swept value at the field that it fills."""
    if fault["path"][:2] in (("rules", "house"), ("rules", "counters")) and desk.at(fault["path"]) is None:
        numbers = [("rules", "recipes", name, fault["path"][-1]) for name in desk.at(("rules", "recipes")) or {}]
        for path in (each for each in numbers if not isinstance(desk.at(each), int | None)):
            fault = {"path": path, "text": f"This needs a {'whole ' * (fault['path'][1] == 'counters')}number."}
    at = folded(".".join(fault["path"])).removeprefix("sweep.")
    axes = [axis for axis in desk.study.get("sweep", {}) if f"{at}.".startswith(f"{axis}.")]
    return fault | {"path": ("sweep", axes[0], "values")} if axes else fault
