"""How an injury ends, under any ruleset."""

import math
from dataclasses import dataclass

NEVER = math.inf


@dataclass(frozen=True)
class Recovery:
    """`days` until he is well: NEVER for the dead, and for those whom the horizon finds still unwell."""

    days: float
    dead: bool = False
    maimed: bool = False

    @property
    def unhealed(self):
        return not self.dead and self.days == NEVER


UNHARMED = Recovery(days=0)
UNHEALED = Recovery(days=NEVER)
DEATH = Recovery(days=NEVER, dead=True)


def well_after(days, horizon_days, maimed=False):
    return Recovery(days if days <= horizon_days else NEVER, maimed=maimed)
