"""Bring the docs up to date: python docs/refresh.py

It plays each page from the top in an empty folder, and then fills the tables between `<!-- table: ... -->` marks.
A `toml`, `csv` or `python` block whose first line is a comment with a file's name is saved as that file; any
other `python` block is run; the `sim` lines of an `sh` block, but for `sim app`, are run at a small size; and a
`console` block is run as it stands and given the output that it prints.
"""

import contextlib
import io
import re
import shlex
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import sim
from sim.cli import run
from sim.play import SCENARIOS
from sim.play.tactics import BattlePlan
from sim.plugins.registry import BUILT_IN
from sim.questions import rules as rulebook
from sim.render.answer import Grid
from sim.render.formats import as_markdown_table
from sim.reports.declarations import BalanceReport, Claim, ClaimTest, Probe, Ruling, StatBlock, Topic, TopicPlot
from sim.study.options import CellOptions
from sim.systems.house import fields_in_play
from sim.systems.house.recipes import recipes_for

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def settings(ruleset, *others):
    """A ruleset's settings, with a column for what each of the `others` has instead."""
    grid = rulebook.settings_grid(BUILT_IN[ruleset]())
    header, rows = ["setting", ruleset if others else "default"], [list(row[:2]) for row in grid.rows]
    bases = [[row[3]] for row in grid.rows]
    for other in others:
        header.append(other)
        for row, basis, theirs in zip(rows, bases, rulebook.settings_grid(BUILT_IN[other]()).rows, strict=True):
            row.append("" if theirs[1] == row[1] else theirs[1])
            basis.append(theirs[3])
    for row, basis, own in zip(rows, bases, grid.rows, strict=True):
        row += [own[2], ", ".join(dict.fromkeys(basis)), own[4]]
    return as_markdown_table(Grid([*header, "other readings", "basis", "meaning"], rows), str)


def keys(name, *kinds):
    if name not in BUILT_IN:
        return as_markdown_table(
            rulebook.keys_grid((SCENARIOS | {"battle": BattlePlan}).get(name, CellOptions), ""), str
        )
    tables = rulebook.tables_of(BUILT_IN[name])
    return "\n\n".join(as_markdown_table(rulebook.keys_grid(tables[kind], f"**{kind}**"), str) for kind in kinds)


def catalogue(ruleset):
    return "\n\n".join(as_markdown_table(grid, str) for grid in rulebook.catalogue_grids(BUILT_IN[ruleset], whole=True))


def gaps(ruleset):
    system = BUILT_IN[ruleset]
    assumed = "\n".join(f"- {line}" for line in system.assumed)
    return f"Assumed, besides the settings marked so:\n\n{assumed}\n\nNot modelled: {'; '.join(system.not_modelled)}."


def functions(*rulesets):
    """Which file holds each rule."""
    rules = {name for each in rulesets for name in rulebook.rules_of(BUILT_IN[each])}
    classes = dict.fromkeys(cls for each in rulesets for cls in reversed(BUILT_IN[each].__mro__))
    rows = []
    for cls in classes:
        names = [name for name in vars(cls) if name in rules]
        if names and cls.__module__.count(".") == 3:
            path = cls.__module__.replace(".", "/") + ".py"
            rows.append([f"[{Path(path).name}](../{path})", ", ".join(f"`{name}`" for name in names)])
    return as_markdown_table(Grid(["file", "rules"], rows), str)


def source(path):
    """A file from its first import on. It is marked `py` so that it is not played."""
    text = (ROOT / path).read_text(encoding="utf-8")
    return f"```py\n{text[text.index('import ') :]}```"


def moments(ruleset):
    table = as_markdown_table(replace(rulebook.moments_grid(BUILT_IN[ruleset]), caption=""), str)
    return f"{table}\n\nA figure's fields: {', '.join(f'`{name}`' for name in fields_in_play(BUILT_IN[ruleset]))}."


RECIPE_STUDIES = {"walker": "rifts-evening", "palladium": "rifts-evening", "mongoose": "shadowrun-run"}
TELLING_STUDIES = {
    "scars": ("rifts-year", {"campaign.stable": 1}, ["deaths_per_fight"]),
    "overkill": ("shadowrun-party", {"b.gangers.count": 6}, ["b.gangers.dead"]),
}
"""For a recipe that an evening's results do not show: a study, its pins, and the metrics to watch."""


def recipes():
    """What each recipe does to a party, under the first of these rulesets that it suits."""
    rows = {}
    for ruleset, study in RECIPE_STUDIES.items():
        for name, recipe in recipes_for(BUILT_IN[ruleset]).items():
            if name not in rows:
                numbers = ", ".join(f"`{number}` {each.value}" for number, each in recipe.numbers.items())
                rows[name] = [f"`{name}`", recipe.about, numbers, *recipe_effect(name, ruleset, study)]
    header = ["recipe", "what it does", "its numbers here", "played in", "before and after"]
    return as_markdown_table(Grid(header, list(rows.values())), str)


def recipe_effect(name, ruleset, study):
    study, pins, metrics = TELLING_STUDIES.get(name, (study, {}, ["a.win", "a.any_dead"]))
    found = sim.compare(study, {f"rules.recipes.{name}": True}, metrics, set=pins | {"ruleset": ruleset}, workers=1)
    moved = [each for each in found.changes if each.metric.name in metrics and each.verdict in ("up", "down")]
    if not moved:
        raise RuntimeError(f"the recipe {name} shows no effect")
    return f"`{study}`, `{ruleset}`", "; ".join(each.sentence() for each in moved)


def declared():
    """The keys of a ruleset's `balance_report`."""
    tables = {
        "balance_report": BalanceReport,
        "its stat_block": StatBlock,
        "a ruling": Ruling,
        "a topic": Topic,
        "a plot": TopicPlot,
    }
    tables |= {"a claim": Claim, "a test": ClaimTest, "a probe": Probe}
    grids = (rulebook.keys_grid(model, f"**{name}**") for name, model in tables.items())
    return "\n\n".join(as_markdown_table(grid, str) for grid in grids)


TABLES = {
    table.__name__: table for table in (declared, settings, keys, catalogue, gaps, functions, source, moments, recipes)
}


def sim_command(line, *more):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        code = run([*shlex.split(line, comments=True)[1:], *more])
    if code not in ((0, 1, 3) if line.startswith("sim check") else (0,)):
        raise RuntimeError(f"exit {code} from: {line}")
    return out.getvalue()


def play(language, body, namespace):
    """Do what a block says, and give its body as it should stand."""
    if named := re.match(r"# (\S+\.(toml|csv|py))\n", body):
        Path(named[1]).write_text(body[named.end() :] if language == "csv" else body, encoding="utf-8")
    elif language == "python":
        with contextlib.redirect_stdout(io.StringIO()):
            exec(body, namespace)
    elif language == "console":
        return "".join(f"$ {line}\n{sim_command(line)}" for line in re.findall(r"^\$ (.*)", body, re.M))
    elif language == "sh":
        for line in re.findall(r"^sim (?!app\b|.*--scheduler).*", body, re.M):
            verb = line.split()[1]
            small = (
                []
                if verb in ("new", "rules", "trace", "conform")
                else ["--trials", "40", *["--quick"] * (verb == "report")]
            )
            sim_command(line, *small)
    return body


def refreshed(text):
    def table(match):
        name, *arguments = match[1].split()
        return f"<!-- table: {match[1]} -->\n{TABLES[name](*arguments)}\n<!-- end -->"

    namespace = {"__name__": "__main__"}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        shutil.copytree(ROOT / "examples", "examples")
        text = re.sub(
            r"^```(\w+)\n(.*?)^```", lambda m: f"```{m[1]}\n{play(m[1], m[2], namespace)}```", text, flags=re.S | re.M
        )
        return re.sub(r"<!-- table: (.*?) -->.*?<!-- end -->", table, text, flags=re.S)


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(refreshed(page.read_text(encoding="utf-8")), encoding="utf-8")
