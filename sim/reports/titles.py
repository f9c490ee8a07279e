"""Fill the results into an exhibit's declared title: `One hit drops {down: rifle, 3d6} of heroes`."""

import re
from math import exp

from sim.errors import InputError, quoted, suggestion
from sim.montecarlo import Estimate
from sim.questions import CompareResult, Plan, Result, RunResult, TuneResult
from sim.questions.changes import in_a_ratio, kind_of_ratio
from sim.questions.metric_selection import the_one
from sim.render.estimates import caveat, value_text
from sim.render.wording import label
from sim.study.checking import blamed

from .outline import Exhibit

_BRACES = re.compile(r"\{([^{}]*)\}")
_WORDS = {"compare": ("cases", "alike", "lower", "higher"), "tune": ("before", "after")}


def refuse_bad_braces(exhibit: Exhibit) -> None:
    """Refuse a title that asks for a result which its question will not give."""
    question, says = exhibit.question, exhibit.says
    with blamed(f"the plot {exhibit.name}, says"):
        for asked in _BRACES.findall(says if isinstance(says, str) else " ".join(says.values())):
            if question.verb == "run":
                _value_at(asked, question.plan)
            elif asked not in (known := _WORDS.get(question.verb, ())):
                raise InputError(f"a {question.verb} has no {quoted(asked)}; {suggestion(asked, known)}")


def declared_title(exhibit: Exhibit, result: Result) -> str:
    """The title with its braces filled. It is empty if the exhibit declares none for this result."""
    says = exhibit.says if isinstance(exhibit.says, str) else exhibit.says.get(getattr(result, "verdict", ""), "")
    estimates: list[Estimate] = []

    def filled(braces: re.Match[str]) -> str:
        if isinstance(result, RunResult):
            name, cell = _value_at(braces[1], result.plan)
            estimates.append(result.estimates[cell][name])
            return value_text(result.plan.metrics[name], estimates[-1], "sentence")
        if isinstance(result, CompareResult):
            estimates.extend(side for each in result.changes for side in (each.base, each.changed))
            return f"{_cases(result, braces[1]):,}"
        assert isinstance(result, TuneResult)
        estimates.extend(side for fit in result.fits for side in fit.versions)
        miss = getattr(result, braces[1])
        return f"{exp(miss):.2f} times" if result.goal.by_ratio else result.goal.missed_by(miss)

    text = _BRACES.sub(filled, says)
    return text + caveat(estimates, are_marked=isinstance(result, RunResult))


def _cases(result: CompareResult, kind: str) -> int:
    """How many cells there are, or in how many the first metric is `alike`, `lower` or `higher`."""
    changes = [each for each in result.changes if each.metric.name == result.changes[0].metric.name]
    pairs = [
        [in_a_ratio(each.metric, side.value or 0, each.exact_ratio) for side in (each.changed, each.base)]
        for each in changes
        if each.shift.value is not None
    ]
    return len(changes) if kind == "cases" else sum(kind_of_ratio(*pair) == kind for pair in pairs)


def _value_at(asked: str, plan: Plan) -> tuple[str, int]:
    """The metric and the cell that braces name. After the colon come the cell's values on the axes that vary."""
    name, _, where = (part.strip() for part in asked.partition(":"))
    varied = plan.study.varied
    places = [", ".join(label(cell.labels[axis]) for axis in varied) for cell in plan.cells]
    if where not in places:
        raise InputError(f"the study has no cell {quoted(where)}; {suggestion(where, places)}")
    cell = places.index(where)
    return the_one(name, plan.cells[cell].setup.metrics).name, cell
