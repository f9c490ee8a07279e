"""The keys at the top of a study: those of each cell, which can be swept, and those of the whole study."""

from math import ceil
from typing import Any, Literal

from sim.play import SCENARIOS
from sim.systems import Model, key
from sim.systems.model import MOST_DAYS

from .axes import Variant
from .goals import Target, Tune
from .rosters.roster import Lines

MOST_TRIALS = 10**10
SIZES = (("trials",), ("precision",))
"""The two paths that say how many trials a cell has."""
_SCENARIO_NAMES = ", ".join(f"`{name}`" for name in SCENARIOS)


class CellOptions(Model):
    scenario: Literal[*SCENARIOS] = key(..., " or ".join(_SCENARIO_NAMES.rsplit(", ", 1)))  # type: ignore[valid-type]
    ruleset: str = key(..., "A ruleset's name, or a ruleset file from the study's folder")
    trials: int = key(100_000, "Trials in each cell", ge=1, le=MOST_TRIALS)
    precision: float | None = key(
        None, "In place of `trials`: the widest half-interval wanted on a share", ge=0.98 / MOST_TRIALS**0.5, le=0.98
    )
    seed: int = key(0, "The same seed gives the same answer", ge=0, le=2**63 - 1)
    max_rounds: int = key(
        10_000,
        "A fight that lasts longer is a draw. Left out, it is cut off sooner where nobody can be hurt",
        ge=1,
        le=10_000,
    )
    horizon_days: float = key(3650, "How long recovery is followed", ge=1, le=MOST_DAYS)

    @property
    def trials_wanted(self) -> int:
        return self.trials if self.precision is None else ceil(round((0.98 / self.precision) ** 2, 6))


class StoredRuleset(Model):
    extends: str
    settings: dict[str, Any]


class StudyOptions(Model):
    title: str = key("", "A heading for results and plots")
    about: str = key("", "Your own words on the study, which its report opens with")
    called: dict[str, str] = key({}, "For a post: your own name for a figure's class or gear, by its path")
    sweep: dict[str, Any] = key({}, "Paths and the values to try; every combination is a cell")
    variants: list[Variant] = key([], "One more axis, for changes that belong together")
    targets: list[Target] = key([], "What `sim check` holds every cell to")
    tune: Tune | None = key(None, "What `sim tune` searches for")
    exact_ratios: bool = key(False, "Whether a ratio of downtimes takes a time under a day as it is, and not as a day")
    thorough_search: bool = key(False, "Whether `tune` searches on for as long as it finds anything better at all")
    set: dict[str, Any] = key({}, "Paths pinned over everything else, as `--set` does")
    rulesets: dict[str, StoredRuleset] = key({}, "Ruleset files by name, which a saved result carries")
    rosters: dict[str, Lines] = key({}, "The rows of each file that gives a side, which a saved result carries")
