"""How fast Woundlab is, as ratios within one run: python benchmarks/speed.py [PART ...]

`make bench` installs the last release beside this checkout, and runs every part.
"""

import compileall
import os
import statistics
import sys

import lean
from timing import ROOT, against_release, cost, from_the_shell, seconds

import sim

WALKER = {"ruleset": "walker"}
HERO, GOON = {"weapon": "2d6"}, {"hero": False, "weapon": "2d4"}
INJURY = WALKER | {"scenario": "injury", "attack": {"damage": "4d6"}}
RUNNER = {"attributes": 4, "armor": "5/3", "weapon": "9M"}


def battle(heroes, goons):
    return WALKER | {
        "scenario": "battle",
        "a": {"us": HERO | {"count": heroes}},
        "b": {"them": GOON | {"count": goons}},
    }


def campaign(seats, games):
    """With a day of rest for any wound, so that nearly every game is played."""
    rest = {"rest_days": dict.fromkeys(("wounded", "minor", "severe", "coma"), 1), "crippled_days": 0}
    return battle(seats, 2 * seats) | {"scenario": "campaign", "campaign": {"days": 7 * games}, "rules": rest}


JOBS = {  # the study, and how many trials to time
    "walker duel": (lean.STUDY, 2_000_000),
    "Shadowrun duel": ({"scenario": "duel", "ruleset": "mongoose", "both": RUNNER}, 1_000_000),
    "walker injury": (INJURY, 5_000_000),
    "box healing": (
        {"scenario": "injury", "ruleset": "mongoose", "target": {"body": 6}, "wound": {"physical": 10}},
        2_000_000,
    ),
    "battle, 4 against 12": (battle(4, 12), 100_000),
    "campaign, 13 games": (WALKER | {"scenario": "campaign", "a": HERO, "b": GOON, "campaign": {"days": 91}}, 200_000),
}


def run(study, trials, workers=1):
    return f"sim.run({study!r}, trials={trials}, workers={workers})"


def plain_rate(study, trials, setup=""):
    """Trials a second when Python itself plays the same rules, one trial at a time."""
    setup += "\nfrom sim.scenarios import Piece, play\nfrom sim.study import Cells"
    setup += f"\npieces = [Piece(Cells(sim.load({study!r})).build()[0], 0, {trials})]"
    return trials / cost("play(pieces, singly=True)", setup=setup).seconds


def jobs():
    print(f"{'one core':24}{'trials/s':>12}{'x release':>11}{'x plain Python':>16}")
    rates, gains = {}, []
    for name, (study, trials) in JOBS.items():
        now, then = against_release(lambda python, job=(study, trials): cost(run(*job), python).seconds)
        rates[name], gains = trials / now, [*gains, then / now]
        print(f"{name:24}{rates[name]:12,.0f}{gains[-1]:11.2f}{rates[name] / plain_rate(study, trials // 400):16.0f}")
    print(f"{'geometric mean':36}{statistics.geometric_mean(gains):11.2f}")

    study = {"scenario": "duel", "ruleset": "hit-points"}
    plugin = f"sim.load_plugin({str(ROOT / 'examples/hit_points.py')!r})"
    rate = 2_000_000 / cost(run(study, 2_000_000), setup=plugin).seconds
    print(f"{'hit-point example, duel':24}{rate:12,.0f}{'':11}{rate / plain_rate(study, 10_000, plugin):16.0f}")

    print(f"\n{'the walker duel':24}{'trials/s':>12}{'a.win':>11}{'Woundlab is':>16}")
    print(f"{'Woundlab, with recovery':24}{rates['walker duel']:12,.0f}{sim.run(lean.STUDY).value('a.win'):11.3f}")
    for name, play, duels in (("lean loop", lean.in_python(), 20_000), ("compiled loop", lean.compiled(), 1_000_000)):
        share, rate = play(duels), duels / min(seconds(play, duels) for _ in range(3))
        print(f"{name:24}{rate:12,.0f}{share:11.3f}{rates['walker duel'] / rate:15.2f}x")


def rulesets():
    each_its_own = {"rules.margin_per_die": [4, 5, 6, 7], "rules.crippled_days": {"from": 1, "to": 500}}
    for name, study in (("duels", lean.STUDY), ("injury cases", INJURY)):
        many, one = cost(run(study | {"sweep": each_its_own}, 1000), repeats=2), cost(run(study, 2_000_000), repeats=2)
        print(f"2,000 rule sets of 1,000 {name}: {many}, {many.seconds / one.seconds:.1f} times one cell of 2 million")

    boxes = f"sim.tune({str(ROOT / '.venv/release/source/sim/study/examples/tune-boxes.toml')!r}, workers=1)"
    for name, statement in (
        ("sensitivity on 2,000 duels", f"sim.sensitivity({lean.STUDY!r}, 'a.dead', trials=2000, workers=1)"),
        ("sensitivity on 100,000 duels", f"sim.sensitivity({lean.STUDY!r}, 'a.dead', workers=1)"),
        ("tune, on the release's tune-boxes", boxes),
    ):
        now, then = against_release(lambda python, statement=statement: cost(statement, python).seconds, repeats=1)
        print(f"{name}: {now:.1f} s, {then / now:.1f} times as fast as the release")

    helpless = {"scenario": "duel", "ruleset": "sr2", "both": {"reaction_bonus": -9}}
    short, long = (cost(run(helpless | {"max_rounds": rounds}, 500_000), repeats=2) for rounds in (10, 1000))
    print(f"duels in which nobody can act, max_rounds 1,000 against 10: {long.seconds / short.seconds:.1f} times")


def growth():
    for season, trials in ((campaign(4, 4), 80_000), (campaign(4, 13), 20_000)):
        fights = round(trials * sim.run(season, trials=2000).value("fights"))
        whole, battles = cost(run(season, trials)), cost(run(battle(4, 8), fights))
        ratio = whole.seconds / battles.seconds
        print(f"{trials:,} campaigns of a party: {whole}, {ratio:.2f} times their {fights:,} battles")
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
    for line in ("--help", "run injury --trials 1000", "run duel --trials 1000", "run duel"):
        now, then = against_release(lambda python, line=line: from_the_shell(line, python), repeats=7)
        print(f"sim {line}: {now:.2f} s, {now / then:.2f} of the release's")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (jobs, rulesets, growth, start)}
    print(f"Python {sys.version.split()[0]} on {os.cpu_count()} cores")
    for name in sys.argv[1:] or parts:
        print(flush=True)
        parts[name]()
