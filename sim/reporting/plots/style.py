"""One look for every plot. The colours are Okabe and Ito's, which the colour-blind can tell apart."""

from typing import Any

from matplotlib import colormaps
from matplotlib.colors import LinearSegmentedColormap, to_hex, to_rgb
from matplotlib.typing import ColorType

INK, MUTED, RULE, TRACK = "#1f2328", "#59636e", "#d9dde2", "#f3f4f6"
BLUE, RED, GREEN, AMBER, GREY = "#0072b2", "#d55e00", "#009e73", "#e69f00", "#9aa3ad"
SERIES = (BLUE, RED, GREEN, "#cc79a7", AMBER, "#56b4e9")
MARKERS = "osD^vP"
DASHES = ("-", (0, (5, 1.5)), (0, (1.5, 1.2)), (0, (5, 1.5, 1.5, 1.5)))

HEAT = LinearSegmentedColormap.from_list("heat", ["#fdf8ef", "#fbd9a0", "#ef9248", "#c2431f", "#6b1220"])
SHIFT = LinearSegmentedColormap.from_list("shift", ["#0b4f82", "#7fb6d9", "#f7f7f5", "#f0a771", "#a33b08"])

WIDTH = 7.4
"""Inches."""
TITLE, TEXT, SMALL = 13, 9.5, 8.5
"""Points."""

SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,
    "text.usetex": False,
    "text.color": INK,
    "font.size": TEXT,
    "axes.facecolor": "white",
    "axes.edgecolor": RULE,
    "axes.labelcolor": MUTED,
    "axes.labelsize": TEXT,
    "axes.titlesize": TEXT,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titley": 1,
    "axes.titlepad": 8,
    "xtick.major.pad": 5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.grid": False,
    "grid.color": "#e8ebee",
    "legend.frameon": False,
    "legend.fontsize": TEXT,
    **{f"{axis}tick.{key}": value for axis in "xy" for key, value in (("labelsize", TEXT), ("major.size", 0))},
    **{f"{axis}tick.labelcolor": INK for axis in "xy"},
}


def colours(count: int) -> list[str]:
    """One for each series. Past a handful, a ramp is easier to follow than more hues."""
    if count <= len(SERIES):
        return list(SERIES[:count])
    return [to_hex(colormaps["viridis"](0.9 * place / (count - 1))) for place in range(count)]


def ink_on(background: ColorType) -> str:
    red, green, blue = to_rgb(background)
    return INK if 0.3 * red + 0.59 * green + 0.11 * blue > 0.52 else "white"
