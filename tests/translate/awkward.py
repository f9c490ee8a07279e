"""Awkward Python, by hand. Each case is the body of a rule, and what it returns is mixed into a field.

A case is one line, with any lines under it that begin with `...`. The value of its last line is returned.
`n` and `m` are from -6 to 6, and `x` and `y` are among the `FLOATS`.
"""

PRELUDE = """\
import bisect, contextlib, dataclasses, enum, functools, itertools, math, operator, statistics, typing
from collections import Counter, defaultdict
from fractions import Fraction
import numpy as np
import sim

FLOATS = (0.0, -0.0, 0.5, -2.5, 1.5, 0.1, 1e308, 5e-324, 3.0, math.inf, -math.inf, math.nan)
WORDS = ("head", "arm", "leg")
PLACES = dict(head=0, arm=2)
ARMS = dict(head=dict(dice="1d4", hits=[1, 2]), arm=dict(dice="2d6", hits=[3]), leg=dict(dice=5, hits=[]))
SIDES = np.array([4, 6])
CHART = {(False, 0): [1], (False, 1): [2], (True, 0): [3], (True, 1): [4]}
EFFECTS = (lambda f: f.d(4), lambda f: 7, lambda f: (lambda k: k + f.hp if k else 0)(2), lambda f: lambda: f.hp)
BANDS = [(range(-6, 0), "low"), (range(0, 3), "mid"), (range(3, 7), "high")]

class Part(enum.Enum):
    HEAD = 1
    ARM = 2
    @property
    def factor(self): return 3 if self is Part.HEAD else 1

class Grade(enum.IntEnum):
    LIGHT = 1
    GRAVE = 2

class Hit(typing.NamedTuple):
    damage: int
    critical: bool = False
    def total(self): return self.damage * (1 + self.critical)

@dataclasses.dataclass
class Blow:
    damage: int
    def harder(self): self.damage += 1

@dataclasses.dataclass(frozen=True)
class Weapon:
    bonus: int
    def hit(self, me): return me.d(4) + self.bonus

WEAPONS = [Weapon(1), Weapon(5)]

def doubled(rule):
    @functools.wraps(rule)
    def wrapper(*arguments, **named): return 2 * rule(*arguments, **named)
    return wrapper

@doubled
def plus(a, b=1, *more, times=1, **rest): return (a + b + sum(more) + len(rest)) * times

@functools.lru_cache
def triangle(n): return n * (n + 1) // 2

def explode(me): return 3 + explode(me) if (die := me.d(3)) == 3 else die
def factorial(n): return 1 if n < 2 else n * factorial(n - 1)
def bump(items): items[0] += 1
def both(n): return [n, n + 1]
def add_to(items, item): items.add(item)
def adder(n): return lambda m: n + m

def rolls(me):
    while me.d(3) > 1:
        yield me.d(6)

def extend(items): items += [1]

def odd(n):
    multiples = {k: k * n for k in range(4)}
    try:
        return 12 // n + multiples[2]
    except ZeroDivisionError:
        return -1

def slowly(work, *arguments):
    try:
        return work(*arguments)
    finally:
        pass

@functools.lru_cache(maxsize=0)
def digest(value): return int.from_bytes(repr(value).encode()) % 1_000_003

def see(me, value):
    if isinstance(value, dict):
        see(me, list(value.items()))
    elif isinstance(value, (tuple, list)):
        see(me, len(value) + 100 * isinstance(value, list))
        for item in value:
            see(me, item)
    else:
        number = value.start.hp if isinstance(value, Creature) else digest(value)
        me.seen = (me.seen * 31 + number) % 1_000_003

class Creature(sim.Figure):
    hp: int = sim.rolled("2d10", "Hit points")
    def guard(self, n): return self.hp + n
    @property
    def pain(self): return 20 - self.hp
    @pain.setter
    def pain(self, pain): self.hp = 20 - pain

class Fighter(Creature):
    REACH = (1, 2)
    damage: sim.Dice = sim.key("1d6", "His weapon")
    blood: float = 0.0
    stance: str = "head"
    boxes: list[int] = [0, 1, 2]
    marks: list[int] = [5, 5, 5]
    limbs: list[bool] = [True, False]
    places: list[str] = ["arm", "leg"]
    seen: int = 0
    def guard(self, n):
        if n > 0:
            n += 1
        return super().guard(n)
    @property
    def pain(self): return super().pain + 1
    @pain.setter
    def pain(self, pain): Creature.pain.fset(self, pain - 1)
    @staticmethod
    def half(n): return n // 2
    @classmethod
    def reach(cls, n): return cls.REACH[n % 2]

class Base(sim.System):
    figure = Fighter
    states = ("well", "hurt", "dead")
    edge: int = sim.setting(2, "A number")
    def act(self, me, foe): pass
    def recover(self, me, care, horizon_days): pass
    def bonus(self, n): return n + self.edge

class Middle(Base):
    TABLE = (4, 5, 6)
    def bonus(self, n):
        for _ in range(n):
            n += 1
        return super().bonus(n)
    @staticmethod
    def half(n): return n // 2
    @classmethod
    def entry(cls, n): return cls.TABLE[n % 3]
    @property
    def twice(self): return 2 * self.edge
    @functools.cached_property
    def thrice(self): return 3 * self.edge
    def on_head(self, me): return me.d(4)
    def on_arm(self, me): return me.hp

    def act(self, me, foe):
        see(me, self.case(me, foe, me.d(13) - 7, me.d(13) - 7, FLOATS[me.d(12) - 1], FLOATS[me.d(12) - 1]))
"""

TRANSLATED = """
sum(k for k in range(self.edge % 3, self.edge % 2)) + sum(k for k in range(self.edge, 2 * self.edge - 3)) + n
m = 300
... for k in range(1 + abs(n)):
...     m = k
... m
[4 if k >= 127 else 3 if k >= 6 else 2 if k == 3 else 1 if k > -127 else 0 for k in (n, n + 125, n - 125, n * 99)]
[2 if k >= 130 else 3 if k >= 6 else 4 if k >= 3 else k % 5 for k in (n + 127, n * 2**40, n + m + 20)]
(7, 1, 4)[(n * 3 + 1) // 2 % 3], (n > 0) == (m > 0), (n > 0) != (m > 0), (n + 5) - 5 + 2**40 - 2**40
2**53 - 6 + n, -(2**53) + 6 + n, (2**53 - 6 + n) // 3, (2**53 - 6 + n) % 10, (2**53 - 7 + n) / 3
n * 2**50 + m, n * 2**50 > 2.0**52, n * 127 * m, n + 127, n * 32767, n * 2**31, -n - 128
n // 4, n // -4, n % 4, n % -4, divmod(n, m or 5), 7 // (n or -2), -7 % (n or 3), n / (m or 1)
n << 3, n >> 1, n & m, n | m, n ^ m, ~n, +n, n**2, 2**n, pow(n, 2, 5), n.bit_length()
x + y, x - y, x * y, x / (y or 2), n // (y or 2) if abs(y) > 1e-9 else 0, n % (y or 2) if abs(y) > 1e-9 else 0
-x, +x, abs(x), x * n, n - x, float(n)
x < y, x == y, x != x, x <= n, n == x, bool(x), not x, x and y, x or n, math.isinf(x), math.isnan(x)
min(x, y), max(x, y), min(x, 0.0), max(0.0, x), max(x, n), min(n, x, 1), max([x, y, -0.0]), min(n, m > 0)
(round(x), int(x), math.floor(x), math.ceil(x), round(x, 1), x**2, math.trunc(x)) if abs(x) < 9 else None
round(n / 2), round(n * 25, -1), math.ceil(n / 4), int(n / 4), math.sqrt(abs(n)), abs(n) ** 0.5, math.log(n + 7)
sum([x, y, 0.1]), sum(0.1 for _ in range(n + 6)), sum([n, 0.5], m), math.prod([n, m]), math.fsum([n / 10, 0.1])
(n > 0) + (m > 0), sum([n > 0, m > 0]), -(n > 0), (n > 0) * 2.5, (n > 0) & (m > 0), (n > 0) ^ True, abs(n > 0)
max(n > 0, m > 0), max(n > 0, 1), (n > 0) // 1, (n > 0) | 2, round(n > 0), sum([n > 0]), f"{n > 0}"
n and m, n or m, n and "yes" or None, n > 0 and m, [] or n, (n or None) and m, n > 0 or me
-3 < n <= m < 5, n == m != 0, 0 < me.d(6) < me.d(6) < me.d(6), n < m in (1, 2)
(n or None) is None, (n > 0) is True, me is foe, me is not foe, me.foes[0] is foe, me == foe, me.start is me
type(n) is int, type(n or 0.5).__name__, isinstance(n > 0, int), isinstance(n or None, int), isinstance(foe, Creature)
(die := me.d(6)) + die
factorial(n), triangle(n), plus(n), plus(n, m, 3, times=n, other=1), plus(*(n, m), **{"times": 2})
self.bonus(n), Base.bonus(self, n), super().bonus(m), me.guard(n), Creature.guard(foe, m), me.pain
self.half(n), self.entry(n), self.twice, self.thrice, me.half(n), me.reach(n), Fighter.REACH[n % 2], type(me).half(n)
me.pain += n; foe.pain = m; me.hp
getattr(self, "on_" + WORDS[n % 2])(me), {"head": self.on_head, "arm": self.on_arm}[WORDS[m % 2]](foe)
setattr(foe, ("hp", "blood")[n % 2], m); getattr(foe, ("hp", "blood")[m % 2]), getattr(me, "no", n), hasattr(me, "hp")
(min if n > 0 else max)(n, m), adder(n)(m), (lambda a, b=n: a - b)(m), list(map(abs, (n, m)))
sorted([n, m, 0]), sorted((me.d(6) for _ in range(4)), reverse=True)[:3], sum(sorted(me.boxes + [n])[1:])
sorted(me.foes, key=lambda f: f.hp), sorted(me.allies + me.foes, key=lambda f: (f.hp % 2, me.d(2)), reverse=True)[0]
sorted(WORDS, key=len), sorted([n, m, 2], key=abs), sorted([n / 2, m / 4, 1.0]), sorted([n > 0, 1, 0])
dice = [me.d(6) for _ in range(4)]; dice.sort(reverse=True); me.boxes[0] = n; me.boxes.sort(); dice
dice = sorted(me.d(6) for _ in range(n)); dice, dice[:2], dice[-1:], len(dice), dice == [1]
list(zip(me.boxes, WORDS)), list(enumerate(me.foes, 1)), list(reversed(me.boxes)), me.boxes[::-1], me.boxes[n:]
[(i, a, b) for i, (a, b) in enumerate(zip(me.boxes, (n, m)))], [f for f in reversed(me.foes) if f.hp > 9]
min(me.foes, key=lambda f: f.hp), max(me.foes, key=lambda f: (not f.down, -f.hp)), max(range(3), key=lambda i: n * i)
max((f.hp, i) for i, f in enumerate(me.foes))
min((f for f in me.allies if f.hp > 12), key=Creature.pain.fget, default=None)
me.foes[me.d(len(me.foes)) - 1], me.foes[-1], me.foes.index(foe), foe in me.foes, me in foe.foes, len(me.allies)
[g.hp for f in me.foes for g in f.allies if g.hp > n], [f.hp + k for f in me.foes if f.hp > 8 for k in range(n)]
n in {1, 2}, n in {m, 0}, CHART[n > 0, m % 2][0], CHART.get((n, m)), (n, m) in CHART
max(0.0, n * 0.0), min(n * 0.0, -0.0), max(n * 0.0, m * 0.0)
weak = [f for f in me.foes if f.hp < 12]
... if weak:
...     weak[0].hp -= 1
...     weak[-1].boxes[n % 3] = m
... weak
best = None
... for f in me.foes:
...     if f.hp > 9 and (best is None or f.hp < best.hp):
...         best = f
... if best:
...     best.hp += best.d(4)
... best and best.hp
first, *rest = n, m, 3; (a, b), c = (n, m), rest; a, b = b, a; first, rest, a, b, c
first, second = sorted(me.d(6) for _ in range(2)); a, b, c = me.boxes; first, second, a + b + c
me.hp, foe.hp = foe.hp, me.hp; me.boxes[0], me.boxes[n % 3] = me.boxes[n % 3], me.boxes[0]; None
WORDS[n % 3].upper(), WORDS[n % 3][0], "a" in WORDS[n % 3], "*" * n, f"{n:+d} {x:.1f} {me.stance!r}", "%d" % n, str(m)
me.stance = WORDS[n % 3] + "s"; me.places[m % 2] = WORDS[n % 3]; me.stance.startswith("h"), "-".join(me.places)
me.roll(f"{n + 7}d6"), me.roll(ARMS[WORDS[n % 3]]["dice"]), me.roll(n + 6), me.roll("1d4-3")
me.damage = ("1d4-2", "3d6", "2")[n % 3]; me.roll(me.damage), foe.roll(foe.damage), str(me.damage)
me.tries(0), me.tries(1), me.tries((n + 6) / 12), me.tries(1e-30), me.d(10**9), me.d(1), me.d(6.0)
sum(ARMS[WORDS[n % 3]]["hits"]), [hit + m for hit in ARMS[WORDS[n % 3]]["hits"]], bisect.bisect((0, 3), n)
next(name for band, name in BANDS if n in band), [key for key, at in PLACES.items() if at < n], n in range(m)
at = PLACES.get(WORDS[n % 3])
... if at is not None:
...     me.boxes[at] += 1
... me.boxes[n > 0] -= 1; me.limbs[m % 2] = n > 0; me.limbs, sum(me.limbs), all(me.limbs)
table = {"a": n, "b": m}; table["ab"[n % 2]] += 1; table, max(table, key=table.get), sum(table.values()), len(table)
table = {"a": n, "b": m}
... for key, value in table.items():
...     table["b"] += value
... table
part = Part(n % 2 + 1); part.name, part.value, part.factor, part is Part.ARM, Grade(m % 2 + 1) + n, list(Part)[n % 2]
me.hp = Grade.GRAVE if n > 0 else Grade.LIGHT; me.boxes[Grade(m % 2 + 1)] = n; me.hp
hit = Hit(n, critical=m > 0) if n else Hit(1); damage, _ = hit; hit, hit.total(), hit[0], damage
WEAPONS[n % 2].hit(me), WEAPONS[m % 2].bonus, WEAPONS[n % 2] == WEAPONS[0]
mine = me.boxes; mine[n % 3] += 1; bump(mine); bump(foe.boxes); copy = mine[:]; copy[1] = 9; me.boxes, copy
mine = me.boxes if n > 0 else foe.marks; mine[m % 3] = n; mine
me.boxes = me.boxes[1:] + [n]; foe.marks = [max(0, mark - m) for mark in foe.marks]; me.boxes == me.start.boxes
one = both(n); other = one; bump(other); one += [m]; one, both(n)
EFFECTS[n % 3](foe), EFFECTS[3](me)(), me.roll(SIDES[n % 2])
dice = [me.d(6) for _ in range(n + 7)]; dice.sort(); dice[0] = me.d(6); dice[-1] += m; dice, dice.count(6)
some = [n] if n > 0 else []; same = some; some += [m]; some.extend(me.boxes); same
me.hp = n / 1; me.blood = n; me.limbs[0] = n > 0 and 1; me.limbs[1] = n % 2; foe.hp = m > 0; me.blood += n > 0; None
me.boxes = [me.d(3) for _ in me.boxes]; me.boxes.index(max(me.boxes)), [n, m, 0].index(min(n, m)), me.boxes.count(n)
a, b = [(n, m), [m, n]][n > 0]; c, d = [k for k in (n, m, 9) if k != max(n, m)][:1] + [1]; a, b, c, d
pool = me.boxes if n > 0 else [m, n, 0]; pool[m % 3] += 1; (me if m > 0 else None) and pool, me.foes + (me,)
counts = [0] * 3; counts[n % 3] += 1; counts[m % 3] += 1; counts
me.start.hp - me.hp, foe.start.boxes[n % 3], me.start.pain, me.start.state, [f.start.hp for f in me.allies]
total = 0
... for k in range(3):
...     total += me.d(6, f"die {k}")
... total
if n > 0:
...     late = m
... late if n > 2 else None
for k in range(n):
...     if k == m:
...         break
... else:
...     k = "none"
... k
total = 0
... def more(by):
...     return total + by
... total = n; more(m)
foe.state = "dead" if n > 3 else "hurt"; foe.down = m > 0; foe.hurt, foe.dead, foe.down, me.foes, foe.allies
match n:
...     case 1 | 2: n = "few"
...     case int(k) if k < 0: n = -k
... n
int(np.clip(n, 0, 3)), float(np.sqrt(abs(n))), statistics.mean([n, m]), float(Fraction(n, 3))
me.hp = np.int64(n); me.blood = np.exp(n); me.limbs[0] = np.bool_(n > 0); me.d(np.int64(6))
Counter(me.d(3) for _ in range(4)).most_common(1)
n > 0 and (die := me.d(6)) > 3 and die
[die for _ in range(3) if (die := me.d(6)) > 3]
grid = [[0, 0]] * 2; grid[0][0] = n; grid
rows = [[n], [m]]; (rows * 1)[0].append(1); rows
dice = [me.d(6) for _ in range(4)]; dice.remove(min(dice)); dice.pop(), dice
total = 0
... def add(by):
...     nonlocal total
...     total += by
... add(n); add(m); total
[each() for each in [lambda: k + n for k in range(2)]]
n * 2**52 * 4 // 2**40
min(me.foes, key=operator.attrgetter("hp")), sorted([(n, 1), (m, 2), (0, 3)], key=operator.itemgetter(0))
match Hit(n, m > 0), Grade(m % 2 + 1):
...     case Hit(0), _: n = "none"
...     case Hit(damage, critical=True), Grade.GRAVE if damage > 2: n = damage
...     case (first, *_): n = first.critical
... n
match [me.d(2) for _ in range(n)]:
...     case []: m = None
...     case [1, *rest]: m = len(rest)
...     case [*_, last]: m = last
... m
Weapon(n).hit(me), (Weapon(n) if m > 0 else WEAPONS[0]).bonus, Weapon(n) == Weapon(m), Weapon(bonus=m)
dice = [me.d(6) for _ in range(n)]
... while 6 in dice:
...     dice = [me.d(6) if die == 6 else die for die in dice]
... dice
odd(n), odd(m + 1), len({n, m})
me.hp += 1; list(rolls(me)), me.d(6)
"""

ONE_AT_A_TIME = """
slowly(factorial, n + 20) % 1000
try:
...     m = 6 // n
... except ZeroDivisionError:
...     m = me.d(6)
... finally:
...     me.hp += 1
... m
with contextlib.suppress(IndexError):
...     me.boxes[n] += 1
... None
dice = (me.d(6) for _ in range(3)); next(dice), me.d(6), list(dice)
list(zip((me.d(6) for _ in range(2)), (me.d(6) for _ in range(3))))
import math as maths; maths.floor(n / 2)
print(end=""); n
counts = defaultdict(int); counts[n] += 1; dict(counts)
threat = {f: f.hp + n for f in me.foes}; max(threat, key=threat.get), threat[foe]
threat = {me: n, foe: m}; threat[me.foes[0]] if foe is me.foes[0] else None
foe in set(me.foes)
foe in frozenset(me.foes)
len({f.hp % 3 for f in me.foes if f.hp > 5}), len({n, m}), {word: me.d(6) for word in WORDS}
min(me.foes, key=operator.attrgetter("hp")), me.d(6, n)
seen = {1}; add_to(seen, n); seen
seen = set(); slowly(add_to, seen, n); seen
seen = set(); slowly(set.add, seen, n); len(seen)
table = dict(PLACES); slowly(operator.setitem, table, "head", table["head"] + n); table
table = {}; table[n] = m; table
mine = [n, m]; slowly(bump, mine); mine
mine = [n, m]; slowly(operator.setitem, mine, 0, float(n)); mine
slowly(bump, me.boxes); slowly(both, n), slowly(lambda: me.hp)
mine = slowly(getattr, me, "boxes"); mine[0] = n; me.boxes
blow = Blow(n); blow.harder(); blow
blow = slowly(Blow, n); before = blow.damage; slowly(Blow.harder, blow); before, blow.damage
rows = [[n], [m]]; sorted(rows)[0].append(1); rows
old = me.boxes; me.boxes = [n, m, 0]; old[0] = 7; me.boxes, me.marks = me.marks, me.boxes; old
me.boxes[0] = n; me.marks.reverse(); me.marks[:2] = n, m; None
me.boxes.pop(0); me.boxes.append(n); me.marks.insert(0, m); del me.marks[-1]; me.boxes
functools.reduce(lambda a, b: a * b, (n, m, 2)), functools.partial(plus, n)(m)
Hit(n)._replace(critical=True), eval("n + 1")
[g.hp for f in me.foes for g in f.allies if g.hp > n], [[f.hp + k for k in range(n)] for f in me.foes if f.hp > 8]
queue = [n]
... for i, (item, word) in enumerate(zip(queue, WORDS)):
...     if item > 0:
...         queue.append(item - i)
... queue
2 ** (n + 60)
x // (y or 2), x % (y or 2)
sorted([x, y, 1.0])
me.d(6, f"die {n}")
explode(me)
mine = [n]; slowly(extend, mine); mine
"""


def cases(text):
    return [case.split("\0") for case in text.strip().replace("\n... ", "\0").splitlines()]


def source(case):
    *steps, last = case
    *firsts, value = last.split("; ")
    start = "class Rules(Middle):\n    def case(self, me, foe, n, m, x, y):\n"
    return start + "".join(f"        {line}\n" for line in (*steps, *firsts, f"return {value}"))
