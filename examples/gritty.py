"""One rule changed, by overriding one method: sim compare duel --plugin examples/gritty.py --change ruleset=gritty"""

import sim
from sim.systems import Ints, Walker


class Gritty(Walker):
    """Walker's rules, but a save that fails by 10 or more costs an extra die."""

    def wound_dice(self, margin: Ints) -> Ints:
        return super().wound_dice(margin) + (margin >= 10)


sim.register("gritty", Gritty)
