"""The one fight loop. A duel is a battle with one figure a side."""


def standing(figures):
    return [figure for figure in figures if not figure.down]


class Fight:
    def __init__(self, game, a, b, targeting="random", front=None):
        self.game, self.a, self.b = game, a, b
        self.targeting, self.front = targeting, front
        self.rounds = 0
        self.first_hurt = []

    @property
    def decided(self):
        return not (standing(self.a) and standing(self.b))

    def play(self):
        """Fight it out. Returns the metrics of the result, which is taken before any lingering effects run out."""
        while not self.decided and self.rounds < self.game.max_rounds:
            self.play_round()
        a_stands, b_stands = bool(standing(self.a)), bool(standing(self.b))
        result = {
            "a.win": a_stands and not b_stands,
            "b.win": b_stands and not a_stands,
            "draw": a_stands == b_stands,
            "rounds_mean": self.rounds if self.decided else None,
        }
        for figure in self.a + self.b:
            figure.end_fight()
        return result

    def play_round(self):
        self.rounds += 1
        front_a, front_b = standing(self.a)[: self.front], standing(self.b)[: self.front]
        for figure in front_a + front_b:
            figure.begin_round()
        for figure in self.game.figure_class.turn_order(front_a + front_b, self.game.dice):
            foes = standing(front_b if figure in front_a else front_a)
            if foes and not figure.down:
                figure.act(foes[0] if self.targeting == "focus" else self.game.dice.pick(foes))
                self.note_first_blood()
        if not self.decided:
            for figure in self.a + self.b:
                figure.end_round()
            self.note_first_blood()

    def note_first_blood(self):
        if not self.first_hurt:
            self.first_hurt = [figure for figure in self.a + self.b if figure.hurt]
