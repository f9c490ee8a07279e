"""The rules played the slow way: one trial at a time, one die at a time.

This package exists to check the vectorized simulator, so it shares no code with it and takes no shortcuts. It trusts
its input: there are no catalogues, presets, sweeps or validation.

    dice                 single dice, dice notation and Shadowrun's tests
    game                 the rulesets' settings, and what a study fixes for all its figures
    recovery             how an injury ends, under any ruleset
    palladium            attributes, striking and parrying, common to `walker` and `palladium`
    hit_points           damage and healing under `palladium`
    walker               damage and healing under `walker`
    shadowrun_wounds     wound levels under `sr2`, `mongoose` and `mongoose-daily`
    shadowrun            their condition monitor and combat
    shadowrun_recovery   their first aid, healing and complications
    fight                the one fight loop
    scenarios            one trial of an injury case, a duel, a battle or a campaign
"""

from .game import Game
from .scenarios import SCENARIOS

__all__ = ["simulate"]


def simulate(study, trials, seed=0):
    """Play one cell of a study and return each metric's samples. The metric is their mean.

    A metric that rests on only some trials, such as `downtime_mean`, has fewer samples than there were trials, and
    may have none.

    >>> study = {"scenario": "injury", "ruleset": "sr2", "target": {"body": 3}, "wound": {"physical": 14}}
    >>> samples = simulate(study, trials=2)
    >>> samples["dead"], samples["downtime_mean"]
    ([1.0, 1.0], [])
    """
    game = Game(study, seed)
    play = SCENARIOS[study["scenario"]]
    samples = {}
    for _ in range(trials):
        for metric, value in play(game, study).items():
            samples.setdefault(metric, [])
            if value is not None:
                samples[metric].append(float(value))
    return samples
