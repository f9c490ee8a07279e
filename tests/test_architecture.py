import ast
import re
from collections import Counter

LAYERS = [
    "errors",
    "arrays",
    "grammar",
    "metric_catalogue",
    "translate",
    "engines",
    "dice",
    "systems",
    "plugins",
    "play",
    "study",
    "montecarlo",
    "render",
    "questions",
    "reports",
    "api",
    "app",
    "cli",
]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level <= 1, f"{path} climbs out of its package"
            yield from (f"{node.module}.{alias.name}" for alias in node.names if not node.level)


def test_a_layer_imports_only_those_before_it(root):
    assert {path.stem for path in (root / "sim").glob("[a-z]*") if path.suffix != ".typed"} == set(LAYERS)
    for place, layer in enumerate(LAYERS[:-1]):
        for path in [*(root / "sim").glob(f"{layer}.py"), *(root / "sim" / layer).rglob("*.py")]:
            used = {f"{name}.api".split(".")[1] for name in imports(path) if name.split(".")[0] == "sim"}
            assert used <= set(LAYERS[: place + 1]), path


def test_scenarios_know_no_system_by_name(root):
    names = " ".join(name for path in (root / "sim/play").glob("*.py") for name in imports(path)).lower()
    assert "sim.systems" in names
    assert not [system for system in ("palladium", "walker", "shadowrun", "mongoose") if system in names]


def test_rendering_knows_no_game_plays_nothing_and_computes_no_interval(root):
    files = list((root / "sim/render").rglob("*.py"))
    games = re.compile("palladium|walker|shadowrun|mongoose|sr2|rifts", re.I)
    assert len(files) > 10
    assert not [path.name for path in files if games.search(path.read_text(encoding="utf-8"))]

    used = {name for path in files for name in imports(path)}
    assert {name for name in used if name.startswith(("sim.montecarlo", "scipy"))} == {"sim.montecarlo.Estimate"}


def test_no_two_classes_share_a_name(root):
    trees = [ast.parse(path.read_text(encoding="utf-8")) for path in (root / "sim").rglob("*.py")]
    names = Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1] == []
