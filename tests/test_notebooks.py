import importlib
import re
import runpy
import sys
from pathlib import Path

import pytest

import sim

nbformat = pytest.importorskip("nbformat", reason='notebooks need the lab extra: pip install ".[lab]"')

FOLDER = Path(__file__).parent.parent / "notebooks"
NOTEBOOKS = sorted(FOLDER.glob("*.ipynb"))


def small(path):
    notebook = nbformat.read(path, as_version=4)
    setup = notebook.cells[1]
    setup.source, found = re.subn(r"TRIALS = [\d_]+", "TRIALS = 40", setup.source)
    assert found == 1
    setup.source = setup.source.replace("DAYS = 365", "DAYS = 15")  # a game costs time however few the trials
    return notebook


@pytest.fixture
def pyplot(monkeypatch):
    """Pyplot with no screen. Afterwards it is as if never imported, so that it keeps no other test's plots."""
    plt = importlib.import_module("matplotlib.pyplot")
    plt.switch_backend("agg")
    monkeypatch.setattr(plt, "show", lambda: plt.close("all"))
    with plt.rc_context():
        yield plt
    plt.close("all")
    del sys.modules["matplotlib.pyplot"]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs(path, monkeypatch, pyplot, brief):
    monkeypatch.chdir(FOLDER)
    names = {"__name__": "notebook"}
    for cell in small(path).cells:
        if cell.cell_type == "code":
            exec(cell.source, names)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_kept_with_its_outputs_and_nothing_of_one_machine(path):
    notebook = nbformat.read(path, as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    outputs = [output for cell in code for output in cell.outputs]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert not [output for output in outputs if output.output_type == "error" or output.get("name") == "stderr"]
    assert not any(cell.metadata for cell in code) and str(FOLDER.parent) + "/sim" not in path.read_text(
        encoding="utf-8"
    )
    imported = {name for cell in code for name in re.findall(r"^(?:import|from) (\S+)", cell.source, re.M)}
    assert imported <= {"matplotlib.pyplot", "matplotlib.ticker", "pandas", "sim", "sim.systems"}


def test_a_real_kernel_shows_plots_and_the_explorer_once_each():
    notebook = small(NOTEBOOKS[-1])
    notebook.cells[2:] = [
        nbformat.v4.new_code_cell(f"sim.{call}") for call in ("run('injury').plot()", "explore('injury')")
    ]
    done = runpy.run_path(str(FOLDER / "rebuild.py"))["executed"](notebook)
    assert [list(output.data) for cell in done.cells[2:] for output in cell.outputs] == [["image/png"]] * 2


def test_a_rule_written_in_a_real_kernel_reaches_workers():
    notebook = small(NOTEBOOKS[-2])
    rule = next(cell for cell in notebook.cells if "sim.register" in cell.source)
    pins = {"ruleset": "lucky", "target.luck": 1}
    one, two = (f"sim.run('injury', set={pins}, trials=99, workers={count}).rows" for count in (1, 2))
    notebook.cells[2:] = [rule, nbformat.v4.new_code_cell(f"print({one} == {two})")]
    done = runpy.run_path(str(FOLDER / "rebuild.py"))["executed"](notebook)
    assert [output.text for output in done.cells[-1].outputs] == ["True\n"]


def test_the_explorer_follows_its_controls():
    explorer = sim.explore("injury", "dead", set={"attack": "laser pistol"}, trials=500)
    controls, before = explorer.controls, explorer.result.value("dead")
    assert controls["rules.obliteration"].options == ("total", "current", "count")
    assert "rules.criticals" not in controls and "care.level" in controls

    controls["rules.margin_per_die"].value = 2
    changed = sim.run("injury", set={"attack": "laser pistol", "rules.margin_per_die": 2}, trials=500).value("dead")
    assert explorer.changes == {"rules.margin_per_die": 2} and explorer.result.value("dead") == changed > before

    controls["rules.coma_target"].value = 5
    controls["rules.coma_check"].value = "percentile"
    assert controls["rules.coma_target"].disabled and "rules.coma_target" not in explorer.changes

    shown = explorer.result
    controls["rules.wound_die"].value = 0
    assert explorer.result is shown and "wound_die" in explorer.message.value

    explorer.reset()
    assert not explorer.changes and explorer.result.value("dead") == before
