"""How fast Woundlab is, as ratios within one run: python benchmarks/speed.py [PART ...]"""

import compileall
import os
import sys

import lean
import naive
from timing import ROOT, cost, from_the_shell, seconds

import sim

WALKER = {"ruleset": "walker"}
HERO, GOON = {"weapon": "2d6"}, {"hero": False, "weapon": "2d4"}
INJURY = WALKER | {"scenario": "injury", "attack": {"damage": "4d6"}}
RUNNER = {"attributes": 4, "armor": "5/3", "weapon": "9M"}
HIT_POINTS = f"sim.load_plugin({str(ROOT / 'examples/hit_points.py')!r})"
NO_LANES = "from sim.engines import native; native._has_wide_vectors = lambda: False"
ENGINES = ("python", "numpy", "native")


def battle(heroes, goons):
    return WALKER | {
        "scenario": "battle",
        "a": {"us": HERO | {"count": heroes}},
        "b": {"them": GOON | {"count": goons}},
    }


def campaign(seats, games):
    """With a day of rest for any wound, so that nearly every game is played."""
    rest = {"rest_days": dict.fromkeys(("wounded", "minor", "severe", "coma"), 1), "crippled_days": 0}
    return battle(seats, 2 * seats) | {
        "scenario": "campaign",
        "campaign": {"days": 7 * games, "quorum": 1},
        "rules": rest,
    }


JOBS = {  # the study, and how many trials to time
    "walker duel": (lean.STUDY, 5_000_000),
    "Shadowrun duel": ({"scenario": "duel", "ruleset": "mongoose", "both": RUNNER}, 5_000_000),
    "walker injury": (INJURY, 20_000_000),
    "box healing": (
        {"scenario": "injury", "ruleset": "mongoose", "target": {"body": 6}, "wound": {"physical": 10}},
        10_000_000,
    ),
    "battle, 4 against 12": (battle(4, 12), 100_000),
    "campaign, 13 games": (WALKER | {"scenario": "campaign", "a": HERO, "b": GOON, "campaign": {"days": 91}}, 200_000),
}


def run(study, trials, workers=1, engine="auto"):
    return f"sim.run({study!r}, trials={trials}, workers={workers}, engine={engine!r})"


def designer():
    sim.load_plugin(ROOT / "examples/hit_points.py")
    print(
        f"{'times a naive loop':24}{'its seconds':>12}{'its a.win':>12}{'our a.win':>12}", *(f"{e:>7}" for e in ENGINES)
    )
    for name, trials, counts in (("duels", 10_000, (1, 1)), ("battles", 2000, (4, 4)), ("duels", 1_000_000, (1, 1))):
        study, loop = naive.study(*counts), min(seconds(naive.play, trials, *counts) for _ in range(2))
        wins = naive.play(20_000, *counts)[0], sim.run(study, trials=20_000).value("a.win")
        print(f"{f'{trials:,} {name}':24}{loop:12.2f}{wins[0]:12.3f}{wins[1]:12.3f}", end="")
        for engine in ENGINES:
            played = min(trials, 50_000) if engine == "python" else trials
            ours = cost(run(study, played, engine=engine), HIT_POINTS, repeats=3).seconds * trials / played
            print(f"{loop / ours:8.2f}", end="")
        print()


def limit():
    rates = {each: 3e6 / cost(run(lean.STUDY, 3_000_000, engine=each), repeats=2).seconds for each in ENGINES[1:]}
    print(f"{'the walker duel':24}{'trials/s':>12}{'a.win':>8}", *(f"{engine:>7}" for engine in rates))
    print(f"{'Woundlab':36}{sim.run(lean.STUDY).value('a.win'):8.3f}")
    for name, play, duels in (("lean loop", lean.in_python(), 20_000), ("compiled loop", lean.compiled(), 1_000_000)):
        share, rate = play(duels), duels / min(seconds(play, duels) for _ in range(3))
        print(f"{name:24}{rate:12,.0f}{share:8.3f}", *(f"{ours / rate:7.2f}" for ours in rates.values()))


def jobs():
    print(f"{'trials a second':24}", *(f"{engine:>11}" for engine in (*ENGINES, "no AVX-512")))
    for name, (study, trials) in JOBS.items():
        ways = (
            ("python", trials // 200, ""),
            ("numpy", trials // 2, ""),
            ("native", trials, ""),
            ("native", trials, NO_LANES),
        )
        rates = (size / cost(run(study, size, engine=engine), setup, repeats=2).seconds for engine, size, setup in ways)
        print(f"{name:24}", *(f"{rate:11,.0f}" for rate in rates))


def party():
    print(f"{'seconds':24}", *(f"{engine:>7}" for engine in ENGINES[1:]))
    counts = battle(4, 8) | {"sweep": {"b.them.count": {"from": 1, "to": 12}}}
    for name, call in {
        "4 against 12": f"sim.run({battle(4, 12)!r}, trials=10_000",
        "1 to 12 foes": f"sim.run({counts!r}, trials=2000",
        "rifts-year": "sim.run('rifts-year'",
        "tune fair-fight": "sim.tune('fair-fight'",
        "sensitivity of a duel": f"sim.sensitivity({lean.STUDY!r}, 'a.dead', trials=2000",
    }.items():
        times = (cost(f"{call}, workers=1, engine={engine!r})", repeats=2).seconds for engine in ENGINES[1:])
        print(f"{name:24}", *(f"{each:7.2f}" for each in times))


def rulesets():
    each_its_own = {"rules.margin_per_die": [4, 5, 6, 7], "rules.crippled_days": {"from": 1, "to": 500}}
    for name, study in (("duels", lean.STUDY), ("injury cases", INJURY)):
        many, one = cost(run(study | {"sweep": each_its_own}, 1000), repeats=2), cost(run(study, 2_000_000), repeats=2)
        print(f"2,000 rule sets of 1,000 {name}: {many}, {many.seconds / one.seconds:.1f} times one cell of 2 million")


def growth():
    for name, few, many in (
        ("games", run(campaign(2, 5), 10_000), run(campaign(2, 50), 10_000)),
        ("seats", run(campaign(2, 2), 20_000), run(campaign(20, 2), 20_000)),
        ("campaigns", run(campaign(2, 2), 200_000), run(campaign(2, 2), 2_000_000)),
        ("injury cases", run(INJURY, 5_000_000), run(INJURY, 50_000_000)),
    ):
        few, many = cost(few), cost(many)
        print(f"10 times the {name}: from {few} to {many}, {many.seconds / few.seconds:.1f} times")

    one, two = (cost(run(lean.STUDY, 8_000_000, workers)) for workers in (1, 2))
    print(f"8 million duels: {one} in one process; two workers are {one.seconds / two.seconds:.2f} times as fast")


def start():
    compileall.compile_dir(ROOT / "sim", quiet=1)  # as pip does for an installed package
    for line in ("--help", "run injury --trials 1000", "run duel", "run rifts-party", "run rifts-year"):
        print(f"sim {line}: {min(from_the_shell(line) for _ in range(5)):.2f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (designer, limit, jobs, party, rulesets, growth, start)}
    print(f"Python {sys.version.split()[0]} on {os.cpu_count()} cores")
    for name in sys.argv[1:] or parts:
        print(flush=True)
        parts[name]()
