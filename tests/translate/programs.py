"""Rule programs made at random from a small typed grammar. None of them raises, and all of them should translate.

In a template, `<int>` stands for any expression of that type, and a line of `<block>` for some statements.
"""

import re
from random import Random
from textwrap import indent

LEAVES = {
    "int": "i | j | i | j | <who>.hp | <who>.luck | <digit> | -<digit> | 127 | 300 | self.edge | <who>.d(6) | me.d(20)"
    " | me.d(3, 'named') | me.roll('2d6+1') | me.roll(<who>.damage) | pair[0] | row[1] | <who>.boxes[2] | me.start.hp",
    "float": "x | x | <who>.blood | 0.5 | -2.25 | 0.0 | self.rate | me.d(8) / 4",
    "bool": "p | p | <who>.bound | <who>.down | me.d(2) == 1 | me.d(10) > 1 | me.d(12) == 1 | self.gritty | i < j",
    "str": "s | <who>.stance | 'low' | 'high' | self.style | WORDS[me.d(3) - 1]",
    "who": "me | me | foe | w",
    "figures": "me.allies | me.foes | (me, foe)",
    "ints": "row | found | pair | <who>.boxes | STEPS | range(me.d(4) - 1)",
    "digit": "0 | 1 | 2 | 3 | 5 | 7",
    "order": "< | <= | > | >= | == | !=",
    "field": "me.hp | <who>.hp | <who>.luck",
    "variable": "i | j",
}
BRANCHES = {
    "int": """
        <int> + <int> | <int> - <int> | <int> * <digit> | <int> * <int> % 1009 | -<int> | ~<int> | abs(<int>)
        <int> // (<int> or 3) | <int> % (<int> or -4) | <int> // -3 | <int> % 5 | <int> & 6 | (<int> % 5) ** 2
        <bool> + <bool> | <int> * <bool> | <int> and <int> | <int> or <int> | <int> if <bool> else <int>
        min(<int>, <int>) | max(<int>, <int>, <int>) | max(<ints>, default=<int>) | sum(<ints>) | len(<ints>)
        int(<tame>) | math.floor(<tame>) | math.ceil(<tame>) | round(<tame>) | int(<bool>) | len(<str>)
        STEPS[<int> % 5] | STEPS[-1 - <int> % 5] | row[<int> % 3] | <who>.boxes[<int> % 3] | pair[<bool>]
        COSTS[<str>] | SPARSE.get(<int>, <int>) | GRID[<int> % 2][<int> % 3] | {'low': i, 'high': <int>}.get(<str>, 4)
        WORDS.index(<str>) | found.count(<int>) | (<int>, <int>, 4)[<int> % 3] | <figure>.hp | <figure>.boxes[<int> % 3]
        sum(k * <int> % 7 for k in <ints> if k <order> <int>) | sum(f.hp > <int> for f in <figures>)
        len([f for f in <figures> if f.luck <order> <int>]) | min([f.hp for f in <figures> if <bool>] or [<int>])
        next((k for k in <ints> if k > <int>), <int>) | max([0, *<ints>], key=lambda k: (k - j) % 4)
        me.d(1 + <int> % 9) | <who>.d(4, <str>) | me.roll(DICE[<str>]) | min(me.tries(0.3), 9)
        step(<int>) | step(<int>, by=<int> % 3) | self.cost(<str>, <int> % 4) | <who>.margin | near(<int>)
        <int> if maybe is None else maybe | maybe or <int> | <helper>
        tally[<str>] | sum(tally.values()) | super().cost(<str>, <int> % 4) | CHART[<bool>, <int> % 2]
    """,
    "float": """
        <float> + <float> | <float> - <int> | <float> * <float> | <int> / (<int> or 2) | <float> / (<float> or 0.5)
        <float> // 0.75 | <float> % -1.5 | -<float> | abs(<float>) | float(<int>) | min(<float>, <float>)
        max(<float>, <int>) | <float> if <bool> else <int> | <float> or <float> | RATES[<int> % 3] | round(<tame>, 1)
    """,
    "tame": "max(-99.5, min(99.5, <float>))",
    "bool": """
        <int> <order> <int> | <float> <order> <int> | <int> < <int> <= <int> | <str> == <str> | <str> < <str>
        not <bool> | not <int> | <bool> and <bool> | <bool> or <bool> | <bool> != <bool> | bool(<ints>)
        <int> in <ints> | <int> not in (1, 2, 5) | <str> in ('low', 'mid') | <int> in SPARSE | <figure> in <figures>
        <figure> is <who> | <figure> != me | maybe is not None | isinstance(<float>, int) | pair < (<int>, <int>)
        any(k > <int> for k in <ints>) | all(f.hp > <int> or <bool> for f in <figures>) | any(<who>.boxes)
    """,
    "str": "<str> if <bool> else <str> | WORDS[<int> % 3] | max(<str>, <str>) | <bool> and <str> or 'mid'",
    "figure": """
        <who> | <figure> if <bool> else <figure> | min(<figures>, key=lambda f: f.hp, default=me)
        max((f for f in <figures> if <bool>), key=lambda f: (f.bound, f.luck), default=foe)
        (<figures> or [me])[0] | [foe, *<figures>][-1] | next((f for f in <figures> if f.hp > <int>), w)
    """,
    "figures": "[f for f in <figures> if f.hp <order> <int>] | me.allies + me.foes | me.foes[:1]"
    " | sorted(<figures>, key=lambda f: f.hp % 3, reverse=<bool>)",
    "ints": """
        [<int>, <int>] | [k + <int> for k in <ints> if <bool>] | range(<int> % 3, <int> % 5) | range(<int> % 4, 0, -1)
        [f.hp for f in <figures>] | sorted(<ints>) | row[:<int> % 4] | list(reversed(row)) | GRID[<int> % 2]
    """,
}
SIMPLE = """
    <variable> = <int> % 211 - 99 | <variable> += <int> % 7 | <variable> = <digit> | i, j = j, <int> % 50
    x = <float> | p = <bool> | s = <str> | w = <figure> | maybe = <int> % 9 if <bool> else None
    pair = (<int> % 9, i) | i, j = pair | row[<int> % 3] = <int> % 300 | row = [j, i, <int> % 9] | row = <who>.boxes
    found.append(<int> % 20) if len(found) < 3 else None | found = [<int> % 5] | bump(row, <int> % 3)
    <field> = <int> % 401 - 200 | <field> -= <int> % 5 | <figure>.hp += 1 | <who>.blood = <float>
    <who>.bound = <bool> | <who>.stance = <str> | <who>.damage = DICE[<str>] | <who>.boxes[<int> % 3] += <int> % 4
    <who>.margin = <int> % 30 | <who>.down = <bool> and me.d(4) == 1 | <who>.state = STATES[me.d(30) // 15]
    tally[<str>] += <int> % 5 | row.sort(reverse=True) | found = found[:1] + [j]
    me.see(<int>) | me.see(<int>) | me.see(<bool>) | me.see(<helper>) | me.see(late(<int>))
    <variable> = me.d(3) * 10**9
"""
COMPOUND = [
    "if <bool>:\n<block>",
    "if <bool>:\n<block>\nelse:\n<block>",
    "if <int> % 3:\n<block>\nelif <bool>:\n<block>\nelse:\n<block>",
    "if <bool>:\n<block>\n    <leave>",
    "if <bool>:\n    <leave>",
    "for <variable> in <ints>:\n<loop>",
    "for <variable> in <ints>:\n<loop>\nelse:\n<block>",
    "for i, j in enumerate(<ints>):\n<loop>",
    "for i, j in zip(<ints>, row):\n<loop>",
    "for w in <figures>:\n<loop>",
    "for j in (k % 9 for k in <ints> if k != i):\n<loop>",
    "while me.d(5) > 3 and <bool>:\n<loop>",
    "while (j := me.d(6)) > 4:\n<loop>\nelse:\n<block>",
    "while me.d(3) > 1:\n    i += 1\n<loop>",
    "while True:\n    if me.d(3) > 1:\n        break\n<loop>",
]
VARIABLES = """\
j, x, p, s, w, maybe = me.d(6), me.blood, foe.bound, me.stance, foe, None
pair, row, found, tally = (i, 2), [1, j, 3], [], {'low': 0, 'mid': j, 'high': 1}
late = lambda k: k + j
"""
ENDINGS = "i | j | p | COSTS[s] | w.hp | maybe or 0 | pair[0] | sum(row) | sum(found) | x > 1"

PROGRAM = """\
import math
import sim

STATES = ("well", "hurt", "dead")
WORDS = ("low", "mid", "high")
STEPS = (3, -1, 0, 200, 7)
RATES = [0.5, 2, -1.25]
GRID = [[1, 2, 3], [40, 0, -6]]
COSTS = {"low": 1, "mid": 4, "high": -2}
SPARSE = {1: 10, 4: -3, 20: 0}
CHART = {(False, 0): 1, (False, 1): -2, (True, 0): 30, (True, 1): 4}
DICE = {"low": "1d4", "mid": "2d6-3", "high": "1d8*10"}

def step(number, by=2):
    return number // 2 if number % 2 else number + by

def near(number):
    for limit in (0, 5, 50):
        if number <= limit:
            return limit
    return -1

def bump(items, place):
    items[place] += 1

class Fighter(sim.Figure):
    hp: int = sim.rolled("2d10", "Hit points")
    damage: sim.Dice = sim.key("1d6", "His weapon")
    luck: int = 0
    blood: float = 1.5
    bound: bool = False
    stance: str = "mid"
    boxes: list[int] = [0, 1, 2]
    seen: int = 0

    @property
    def margin(self):
        return self.hp - self.luck

    @margin.setter
    def margin(self, margin):
        self.luck = self.hp - margin

    def see(self, number):
        self.seen = (self.seen * 31 + number) % 1_000_003

class Base(sim.System):
    figure = Fighter
    states = STATES
    edge: int = sim.setting(2, "A number")
    rate: float = sim.setting(0.25, "A fraction")
    gritty: bool = sim.setting(False, "A switch")
    style: str = sim.setting("low", "A word")

    def cost(self, word, times):
        return COSTS[word] * times + self.edge

class Rules(Base):
    def order(self, me):
        return me.d(4)

    def act(self, me, foe):
        me.see(self.second(me, foe, me.hp))

    def end_round(self, me):
        me.see(self.first(me, me, me.luck))

    def recover(self, me, care, horizon_days):
        me.downtime = me.seen % 9

    def first(self, me, foe, i):
<first>

    def second(self, me, foe, i):
<second>
"""


def _options(text):
    return [each.strip() for line in text.strip().splitlines() for each in line.split(" | ")]


class _Writer:
    def __init__(self, random, helper, may_sort):
        self.random, self.helper, self.may_sort = random, helper, may_sort

    def one_of(self, text):
        return self.random.choice([each for each in _options(text) if self.may_sort or "sort" not in each])

    def filled(self, template, depth):
        return re.sub(r"<([a-z]+)>", lambda hole: self.expression(hole[1], depth), template)

    def expression(self, kind, depth):
        if kind == "helper":
            return self.filled(self.helper, 0)
        if kind == "figure" and depth <= 0:
            kind = "who"
        is_leaf = kind in LEAVES and (kind not in BRANCHES or depth <= 0 or self.random.random() < 0.3)
        text = self.filled(self.one_of((LEAVES if is_leaf else BRANCHES)[kind]), depth - 1)
        if "super()" in text and re.search("for |lambda", text):  # where Python has no super()
            return self.expression(kind, depth)
        return f"({text})" if " " in text or text[0] in "-~" else text

    def block(self, depth, in_loop, least=1):
        return "\n".join(self.statement(depth, in_loop) for _ in range(self.random.randint(least, least + 1)))

    def statement(self, depth, in_loop):
        if depth <= 0 or self.random.random() < 0.45:
            return self.filled(self.one_of(SIMPLE), 2)
        lines = []
        for line in self.random.choice(COMPOUND).splitlines():
            if line in ("<block>", "<loop>"):
                lines.append(indent(self.block(depth - 1, in_loop or line == "<loop>"), "    "))
            else:
                leave = self.random.choice(["return <int> % 999", *["break", "continue"] * 2 * in_loop])
                lines.append(self.filled(line.replace("<leave>", leave), 1))
        return "\n".join(lines)

    def body(self, depth, statements):
        """Only some variables are read at the end, so that others are dropped on the way."""
        ending = " + ".join(f"({each})" for each in self.random.sample(_options(ENDINGS), 4))
        return indent(f"{VARIABLES}{self.block(depth, False, statements)}\nreturn {ending}", " " * 8)


def program(seed, may_sort=True):
    random = Random(seed)
    first = _Writer(random, "step(<int>)", may_sort).body(depth=2, statements=2)
    second = _Writer(random, "self.first(<who>, <who>, <int>)", may_sort).body(depth=3, statements=4)
    return PROGRAM.replace("<first>", first).replace("<second>", second)
