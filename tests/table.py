"""Play studies for the tests: one trial with scripted dice, or many with fair ones."""

import re
from math import sqrt

import numpy as np

from sim.dice import Log, Luck
from sim.dice.keys import NO_SALT, draw, salt, trial_keys
from sim.dice.luck import as_dice
from sim.engines import Job, JobRunner
from sim.montecarlo import samples_of
from sim.play import Piece
from sim.study import Cells, load
from sim.translate import Case, Record

STANDARD_ERRORS = 5
"""The tolerance of a statistical check. A true value strays so far less than once in a million."""
NEVER = np.inf


def cells_of(study):
    return Cells(load(study)).build()


def read_as_roster(ruleset, path, text, line=None, **study):
    """Each row of `text`, saved as r.csv, as it is read, and the notes. `line` is the rest of the roster's line."""
    with open("r.csv", "w", encoding="utf-8") as file:
        file.write(text)
    sweep = {path: {"file": "r.csv", **(line or {})}}
    builder = Cells(load({"scenario": "duel", "ruleset": ruleset, "sweep": sweep, **study}))
    builder.build()
    return list(builder.input_notes.rosters[path].values()), " ".join(builder.notes())


def by_trial(pieces, log=None, engine="auto"):
    return {name: sample.by_trial() for name, sample in samples_of(pieces, log, engine).items()}


def trials(study, count, engine="auto"):
    """Each measure's value in each trial of a one-cell study: NaN where it does not apply."""
    (cell,) = cells_of(study)
    return by_trial([Piece(cell, 0, count)], engine=engine)


def same_trials(one, other):
    """Whether two plays agree in every trial, on each measure that they share."""
    return all(np.array_equal(one[name], other[name], equal_nan=True) for name in one.keys() & other.keys())


class Roller(Record):
    def __init__(self):
        self.luck, self.key, self.result = Luck(), NO_SALT, 0.0


def rolled(roll, count, seed=0, first=0, moment="test", engine="numpy"):
    """What `roll(luck)` gives in each of so many trials."""

    def trial(roller):
        roller.luck.key = draw(roller.key, salt(moment))
        roller.result = float(roll(roller.luck))
        roller.luck.end()

    keys, results = trial_keys(seed, first, first + count)[None], np.empty((1, 1, count))
    cases, which = [Case({"roller": [Roller()]}, {})], np.zeros(count, np.int32)
    job = Job(trial, cases, which, {("roller", "key"): keys}, {("roller", "result"): results})
    assert not JobRunner(job).play(job, engine).failures.any()
    return results.ravel()


def totals(dice, count=100_000, engine="numpy"):
    return rolled(lambda luck: as_dice(dice).roll(luck.draw("test")), count, engine=engine).astype(np.int64)


def assert_mean(values, exact):
    values = np.asarray(values, float)
    values = values[~np.isnan(values)]
    is_share = 0 <= exact <= 1 and np.isin(values, (0, 1)).all()
    error = sqrt((exact * (1 - exact) if is_share else values.var()) / len(values))
    assert abs(values.mean() - exact) <= STANDARD_ERRORS * error + 1e-9, f"{values.mean()} is not {exact} ± {error}"


def assert_chances(values, chances):
    """The values follow `chances`, a mapping from each possible value, at every point of their distribution."""
    values = np.sort(values)
    assert set(np.unique(values).tolist()) <= {value for value, chance in chances.items() if chance}
    outcomes = sorted(chances)
    exact = np.cumsum([float(chances[outcome]) for outcome in outcomes]).clip(0, 1)
    seen = values.searchsorted(outcomes, "right") / len(values)
    # Five stray trials are allowed too, since the far tails are not normal.
    allowed = STANDARD_ERRORS * np.sqrt(exact * (1 - exact) / len(values)) + 5 / len(values)
    assert (np.abs(seen - exact) <= allowed).all()


class Trial(Log):
    """One trial with scripted dice, and what came of it.

    The script maps a roll's name (`"strike"`), or a figure's roll (`"a: strike"`), to its results. A list gives
    them in order and must be used up exactly; a number stands for every such roll, and there must be one.
    Rolls that the script leaves out fall as they may.
    """

    def __init__(self, study, script):
        super().__init__()
        self._script = {name: list(each) if isinstance(each, list) else each for name, each in script.items()}
        self._used, self._thrown = set(), []
        (cell,) = cells_of(study)
        self._outcome = {name: values[0] for name, values in by_trial([Piece(cell, 0, 1)], self).items()}
        for name, results in self._script.items():
            assert (not results) if isinstance(results, list) else name in self._used, f"{name!r} was left unrolled"

    def rolled(self, who, what, dice, result):
        self._thrown.append((who, what, dice))
        if name := next((name for name in (f"{who}: {what}", what) if name in self._script), None):
            self._used.add(name)
            scripted = self._script[name]
            assert scripted != [], f"{name!r} was rolled more often than the script says"
            result = scripted.pop(0) if isinstance(scripted, list) else scripted
        return super().rolled(who, what, dice, result)

    def __getitem__(self, measure):
        return self._outcome[measure]

    def state(self, who=""):
        prefix = f"{who}.state." if who else "state."
        (name,) = [name for name, value in self._outcome.items() if name.startswith(prefix) and value]
        return name.removeprefix(prefix)

    def rollers(self, roll):
        """Who made this roll, each time that it was made."""
        return [who for who, what, _ in self._thrown if what == roll]

    def thrown(self, roll):
        """The dice of this roll, each time that it was made."""
        return [dice for who, what, dice in self._thrown if roll in (what, f"{who}: {what}")]

    def tests(self, roll):
        """The pool and target number of each Shadowrun test of this name."""
        return [tuple(map(int, re.findall(r"\d+", dice))) for dice in self.thrown(roll)]

    def chances(self, roll):
        """The percent chance a try, to one decimal, of each run of tries of this name."""
        return [float(re.search(r"([\d.]+)%", dice)[1]) for dice in self.thrown(roll)]

    def told(self, pattern, who=None):
        """What the groups of `pattern` matched, in each line of the trace that it fits."""
        lines = [event["text"] for event in self.events if who in (None, event["who"])]
        found = [match.groups() for line in lines if (match := re.match(pattern, line))]
        found = [tuple(int(part) if re.fullmatch(r"-?\d+", part) else part for part in each) for each in found]
        return [each[0] if len(each) == 1 else each for each in found]
