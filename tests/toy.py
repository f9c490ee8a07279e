"""Rules with no dice in them, so that a test of a scenario can say exactly what happens."""

from table import Trial

import sim

HEALTH = 10


class Pawn(sim.Figure):
    hits: int = sim.key(0, "What his blow takes off")
    speed: int = sim.key(0, "The fastest acts first")
    bleeds: int = sim.key(0, "What he loses after each round")
    shock: int = sim.key(0, "What he loses as the fight is settled")
    health: int = HEALTH
    scars: int = sim.lasting(0)


class Toy(sim.System):
    """A point lost is a day in bed. Each hour's wait for care adds a day, and having no doctor a hundred."""

    figure = Pawn
    states = ("unhurt", "scratched", "wounded", "fallen", "dead")

    def order(self, me):
        return me.speed

    def act(self, me, foe):
        self.lose(foe, me.hits)

    def end_round(self, me):
        self.lose(me, me.bleeds)

    def settle(self, me):
        self.lose(me, me.shock)

    def lose(self, me, points):
        """Wounded at half his health, down at none, and dead as far below that again."""
        me.health -= points
        if me.health <= -HEALTH:
            me.state = "dead"
        elif me.health <= 0:
            me.state, me.down = "fallen", True
        elif me.health < HEALTH:
            me.state = "wounded" if me.health <= HEALTH // 2 else "scratched"

    def recover(self, me, care, horizon_days):
        me.scars += 1
        me.downtime = HEALTH - me.health + care.delay_hours + (100 if care.level == "rest" else 0)

    @sim.figure_metric
    def scarred(self, me) -> int:
        """Scars"""
        return me.scars


def study(scenario, a, b, **tables):
    return {"scenario": scenario, "ruleset": Toy, "a": a, "b": b, "max_rounds": 20, **tables}


def battle(a, b, **tables):
    return Trial(study("battle", a, b, **tables), {})


def campaign(a, b, tables=None, **plan):
    return Trial(study("campaign", a, b, campaign=plan, **tables or {}), {})
