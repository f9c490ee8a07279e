"""Where a result may be written, and what the exit code says when things go wrong."""

import json
import os
import shlex
import subprocess
import sys

import pytest

import sim
from sim.montecarlo import Simulator
from sim.render.formats import as_json
from sim.render.saving import write_whole


@pytest.fixture
def no_run(monkeypatch):
    monkeypatch.setattr(Simulator, "simulate", lambda *_: pytest.fail("it ran"))


def test_inputs_are_never_overwritten(command, folder):
    (folder / "arms.csv").write_text("name,damage\nclub,1d8\n")
    (folder / "my.toml").write_text('scenario = "duel"\nruleset = "walker"\n[sweep]\na.weapon = { file = "arms.csv" }')
    before = {path: path.read_text() for path in folder.iterdir()}
    for line in ("run my.toml --out arms.csv", "run my.toml --out my.toml", "new --out my.toml", "rules --out my.toml"):
        assert command(line).code == 2
    assert {path: path.read_text() for path in folder.iterdir()} == before


def test_a_failed_write_leaves_the_old_file(folder):
    def until_the_disk_is_full():
        yield b"new"
        raise OSError(28, "No space left on device")

    (folder / "old.csv").write_text("kept")
    with pytest.raises(sim.RunError, match="No space left"):
        write_whole(folder / "old.csv", until_the_disk_is_full())
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"old.csv": "kept"}


def test_json_is_written_a_row_at_a_time():
    rows = iter([{"n": 1}, {"n": 2}])
    pieces = as_json({"notes": [], "rows": rows})
    start = ""
    while '"n"' not in start:
        start += next(pieces)
    assert start == '{\n "notes": [],\n "rows": [\n  {"n": 1}'
    assert next(rows) == {"n": 2}
    assert json.loads(start + "".join(pieces)) == {"notes": [], "rows": [{"n": 1}]}


def test_a_read_only_file_is_kept(command, folder, no_run):
    (folder / "old.csv").write_text("kept")
    (folder / "old.csv").chmod(0o444)
    assert "it is read-only" in command("run duel --out old.csv").err
    with pytest.raises(sim.InputError, match="read-only"):
        sim.rules("walker").save("old.csv")
    assert (folder / "old.csv").read_text() == "kept"


@pytest.mark.parametrize("out", ["x.pdf", "x.HTML", "x.gif", "x.pdf --format csv", "x.png --format csv"])
def test_a_name_that_promises_another_format_is_refused(command, folder, no_run, out):
    assert command(f"run duel --out {out}").code == 2
    assert not list(folder.iterdir())


@pytest.mark.parametrize("out", ["x.pdf", "x.json", "x.PNG"])
def test_a_new_study_is_not_given_such_a_name(command, folder, out):
    assert "ends in .toml" in command(f"new --out {out}").err
    assert not list(folder.iterdir())


def test_python_refuses_such_a_name_too(folder):
    with pytest.raises(sim.InputError, match=r"not \.pdf"):
        sim.rules("walker").save("x.pdf")


@pytest.mark.parametrize(("out", "begins"), [("x.txt", "Gun"), ("x", "Gun"), ("x.dat --format csv", "metric,")])
def test_other_names_take_text(command, folder, out, begins):
    (folder / "my.toml").write_text('title = "Gun"\nscenario = "duel"\nruleset = "walker"\ntrials = 5')
    assert command(f"run my.toml --out {out}").code == 0
    assert (folder / out.split()[0]).read_text().startswith(begins)


@pytest.mark.parametrize(
    "line", ["run duel --out {}.csv", "new --out {}.toml", "tune tune-box-days --save {}.toml", "report --out new/{}"]
)
def test_a_name_that_is_too_long_is_refused(command, folder, no_run, line):
    done = command(line.format("x" * 300))
    assert (done.code, list(folder.iterdir())) == (2, [])
    assert done.err.startswith("sim: cannot write")


def test_an_unwritable_folder_is_found_before_the_run(command, no_run, monkeypatch):
    def denied(*_, **__):  # permissions would not stop root
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("pathlib.Path.touch", denied)
    assert command("run duel --out x.csv").err == "sim: cannot write x.csv: Permission denied\n"


@pytest.mark.skipif(os.name != "posix", reason="Windows reports a closed pipe as another error")
@pytest.mark.parametrize("line", ["--help", "run injury --trials 5 --format csv"])
def test_a_closed_pipe_is_quiet_and_no_failed_target(program, line):
    with subprocess.Popen([*program, *line.split()], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        complaints = process.stderr.read()
    assert (process.returncode, complaints) == (141, b"")


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
def test_closed_streams_change_no_exit_code_and_put_no_error_among_the_data(program, folder):
    def shell(line):
        return subprocess.run(f"{shlex.join(program)} {line}", shell=True, capture_output=True)

    done = shell("run injury --trials 5 --out x.csv >&-")
    assert (done.returncode, done.stderr, (folder / "x.csv").exists()) == (0, b"", True)
    done = shell("run missing.toml --format csv 2>&-")
    assert (done.returncode, done.stdout) == (2, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_is_a_line_and_no_failed_target(program):
    with open("/dev/full", "w") as full:
        done = subprocess.run([*program, "--version"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (4, 1)
    assert "No space left" in done.stderr


@pytest.mark.parametrize("crash", ["1 / 0", "sys.exit(1)"])
def test_a_crash_is_no_failed_target(crash):
    script = f"import sys, sim.cli; sim.examples = lambda: {crash}; sim.cli.main()"
    done = subprocess.run([sys.executable, "-c", script, "new", "--list"], capture_output=True, text=True)
    assert done.returncode == 4
    assert "Traceback" in done.stderr


@pytest.mark.parametrize(
    ("more", "line"),
    [
        ("", "run sub/my.toml --set a.file=x.csv --out x.csv"),
        ("", "run sub/my.toml --set a.file=y.csv --out sub/y.csv"),
        ("", "run sub/my.toml --set a.file=x.csv --out sub/own.csv"),
        ("", "check sub/my.toml --set 'b={file=\"y.csv\"}' --out sub/y.csv"),
        ("", "compare sub/my.toml --change a.file=x.csv --out x.csv"),
        ("", "compare sub/my.toml --change seed=1 b.File=y.csv --out sub/y.csv"),
        ("tune = { metric = 'a.win', target = 1, vary.a.file = ['y.csv'] }", "tune sub/my.toml --out sub/y.csv"),
        ("variants = [{ name = 'v', set.a.file = 'y.csv' }]", "run sub/my.toml --out sub/y.csv"),
    ],
)
def test_a_roster_is_never_overwritten_wherever_it_is_named(command, folder, no_run, more, line):
    (folder / "sub").mkdir()
    (folder / "sub/my.toml").write_text(f"scenario = 'duel'\nruleset = 'walker'\na.file = 'own.csv'\n{more}")
    for name in ("x.csv", "sub/y.csv", "sub/own.csv"):
        (folder / name).write_text("name,strike\nVex,1\n")
    done = command(line)
    assert (done.code, "one of this run's inputs" in done.err) == (2, True)
