"""One rule changed, by overriding one method: sim compare duel --plugin examples/gritty.py --change ruleset=gritty"""

import sim
from sim.systems import Walker


class Gritty(Walker):
    """Walker's rules, but a save that fails by 10 or more costs an extra die."""

    def wound_dice(self, margin: int) -> int:
        dice = super().wound_dice(margin)
        if margin >= 10:
            dice += 1
        return dice


sim.register("gritty", Gritty)
