"""How fast Woundlab is, as ratios within one run: python benchmarks/speed.py [jobs] [scaling] [sweeps] [start]"""

import os
import re
import subprocess
import sys
import time

import lean

import sim
from sim.dice import Watcher
from sim.engine import samples_of
from sim.scenarios import Piece
from sim.study import Cells

WALKER = {"ruleset": "walker"}
GOON = {"hero": False, "weapon": "2d4"}
INJURY = WALKER | {"scenario": "injury", "attack": {"damage": "4d6"}}


def battle(a, b, foe=GOON):
    return WALKER | {
        "scenario": "battle",
        "a": {"us": {"count": a, "weapon": "2d6"}},
        "b": {"them": {"count": b, **foe}},
    }


JOBS = {  # the study, and how many trials to time
    "walker duel": (lean.STUDY, 2_000_000),
    "Shadowrun duel": (
        {"scenario": "duel", "ruleset": "mongoose", "both": {"attributes": 4, "armor": "5/3", "weapon": "9M"}},
        1_000_000,
    ),
    "walker injury": (INJURY, 5_000_000),
    "box healing": (
        {"scenario": "injury", "ruleset": "mongoose", "target": {"body": 6}, "wound": {"physical": 10}},
        2_000_000,
    ),
    "battle, 4 against 12": (battle(4, 12), 100_000),
    "campaign, 13 games": (
        WALKER | {"scenario": "campaign", "a": {"weapon": "2d6"}, "b": GOON, "campaign": {"days": 91}},
        200_000,
    ),
}


def seconds(action, *arguments, repeats=3, **options):
    """The best of a few runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action(*arguments, **options)
        times.append(time.perf_counter() - start)
    return min(times)


def run(study, trials, workers=1):
    return sim.run(study, trials=trials, workers=workers)


def jobs():
    print(f"{'one core':24}{'trials/s':>12}")
    rates = {}
    for name, (study, trials) in JOBS.items():
        rates[name] = trials / seconds(run, study, trials)
        print(f"{name:24}{rates[name]:12,.0f}")
    print(f"\n{'the walker duel':24}{'trials/s':>12}{'a.win':>12}{'ours':>8}")
    print(f"{'Woundlab, with recovery':24}{rates['walker duel']:12,.0f}{run(lean.STUDY, 200_000).value('a.win'):12.3f}")
    for name, play, duels in (("lean loop", lean.in_python(), 20_000), ("compiled loop", lean.compiled(), 1_000_000)):
        share = play(duels)
        rate = duels / seconds(play, duels)
        print(f"{name:24}{rate:12,.0f}{share:12.3f}{rates['walker duel'] / rate:7.2f}x")


def peak(study, trials):
    """Seconds and megabytes for a run in a process of its own. Only Linux tells that process's peak from ours."""
    script = f"import sim; sim.run({study!r}, trials={trials}, workers=1); print(open('/proc/self/status').read())"
    if sys.platform != "linux":
        return "measured on Linux only"
    start = time.perf_counter()
    kilobytes = re.search(rb"VmHWM:\s*(\d+)", subprocess.check_output([sys.executable, "-c", script]))[1]
    return f"{time.perf_counter() - start:.1f} s, {int(kilobytes) / 1000:.0f} MB"


def attacks(study, trials=200):
    """The mean number of attacks in a fight."""

    class Counter(Watcher):
        strikes = 0

        def rolled(self, rows, keys, what, dice, results):
            self.strikes += len(rows) * (what == "strike")
            return results

    samples_of([Piece(Cells(sim.load(study)).build()[0], 0, trials)], watcher=(counter := Counter()))
    return counter.strikes / trials


def scaling():
    one, two = (seconds(run, lean.STUDY, 4_000_000, workers) for workers in (1, 2))
    print(f"two workers, 4 million duels: {one / two:.2f}x one")
    few, many = (seconds(run, INJURY, trials) for trials in (2_000_000, 20_000_000))
    print(f"10 times the injury cases: {many / few:.1f} times as long")
    print(f"10^8 injury cases: {peak(INJURY, 10**8)}")
    print(f"10^7 cases of box healing: {peak(JOBS['box healing'][0], 10**7)}")
    print(f"2 million duels: {peak(lean.STUDY, 2_000_000)}")
    for size in (10, 100):
        study = battle(size, size, {"weapon": "2d6"})
        print(f"16,384 battles of {size} heroes a side, {attacks(study):,.0f} attacks each: {peak(study, 2**14)}")


def sweeps():
    def numbers(count):
        return {"from": 1, "to": count}

    for name, study, sweep in (
        ("duels, over figures", lean.STUDY, {"a.initiative": numbers(40), "b.initiative": numbers(50)}),
        ("duels, 10 rulesets", lean.STUDY, {"a.initiative": numbers(200), "rules.crippled_days": numbers(10)}),
        ("injuries, over figures", INJURY, {"target.save": {"from": -19, "to": 20}, "attack.damage": numbers(50)}),
        ("injuries, 2,000 rulesets", INJURY, {"rules.crippled_days": numbers(2000)}),
    ):
        small = seconds(run, study | {"sweep": sweep}, 1000, repeats=1)
        big = seconds(run, study, 2_000_000, repeats=1)
        print(f"2,000 cells of 1,000 {name}: {small:.1f} s, {small / big:.1f}x one big cell")


def start():
    for line in ("--help", "run duel --set a.armor=0", "run duel"):
        taken = seconds(subprocess.run, [sys.executable, "-m", "sim", *line.split()], capture_output=True, check=True)
        print(f"sim {line}: {taken:.2f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (jobs, scaling, sweeps, start)}
    print(f"Python {sys.version.split()[0]} on {os.cpu_count()} cores")
    run(INJURY, 1)
    for name in sys.argv[1:] or parts:
        print()
        parts[name]()
