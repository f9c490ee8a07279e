"""Time Woundlab in a process of its own, from this checkout or from the last release installed beside it."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent
NOW, RELEASE = sys.executable, str(ROOT / ".venv/release/bin/python")

# Only Linux tells a process's own peak memory from its parent's.
_SCRIPT = """
import json, re, sys, time, sim
{setup}
sim.run("injury", trials=1)
start = time.perf_counter()
{statement}
seconds = time.perf_counter() - start
status = open("/proc/self/status").read() if sys.platform == "linux" else "VmHWM: 0"
print(json.dumps([seconds, int(re.search(r"VmHWM:\\s*(\\d+)", status)[1]) / 1000]))
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def _call(*command):
    with tempfile.TemporaryDirectory() as elsewhere:
        return subprocess.check_output(command, cwd=elsewhere)


def cost(statement, python=NOW, setup="", repeats=1):
    """The quickest of some runs of a statement, without the time that imports take."""
    script = _SCRIPT.format(statement=statement, setup=setup)
    return min(Cost(*json.loads(_call(python, "-c", script).splitlines()[-1])) for _ in range(repeats))


def against_release(measure, repeats=2):
    """Seconds now and in the release, taken in turn so that a busy moment slows both."""
    pairs = [(measure(NOW), measure(RELEASE)) for _ in range(repeats)]
    return [min(each) for each in zip(*pairs, strict=True)]


def seconds(action, *arguments):
    start = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - start


def from_the_shell(line, python=NOW):
    return seconds(_call, python, "-m", "sim", *line.split())
