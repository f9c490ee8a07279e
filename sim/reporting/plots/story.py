"""One trial as a timeline of what happened, without the dice."""

from sim.analysis import Trace

from .canvas import Canvas, Plot
from .lettering import fitted, tall, widest
from .style import MARKERS, MUTED, RULE, colours

_MOST_BEATS = 60


def timeline(canvas: Canvas, trace: Trace) -> Plot:
    beats: list[tuple[str, str, list[str]]] = []
    for row in trace.rows:
        if row["roll"] is None and beats and beats[-1][:2] == (row["when"], row["who"]):
            beats[-1][2].append(row["text"])
        elif row["roll"] is None:
            beats.append((row["when"], row["who"], [row["text"]]))
    if (extra := len(beats) - _MOST_BEATS) > 0:
        half = _MOST_BEATS // 2
        beats[half:-half] = [("", "", [f"({extra:,} more steps, which the table has)"])]
    cast = list(dict.fromkeys(who for _, who, _ in beats))
    whens = [fitted(when, 0.25 * canvas.room, 1) for when, _, _ in beats]
    margin = widest(whens) * 1.16 + 0.2
    texts = [fitted(f"{who} {'; '.join(told)}", canvas.room - margin - 0.35, 16) for _, who, told in beats]
    height = sum(tall(text) + 0.06 for text in texts) + 0.1
    alt = f"Timeline of trial {trace.trial}, in {len(beats)} steps."
    figure, (axes,) = canvas.panels([height + 0.15], 1, alt, f"Trial {trace.trial}, step by step")
    axes.set(xlim=(0, canvas.room), ylim=(height, 0))
    axes.set_axis_off()
    axes.axvline(margin, color=RULE, lw=1.5, zorder=0)
    top, last, shades = 0.05, None, colours(len(cast))
    for (_, who, _), when, text in zip(beats, whens, texts, strict=True):
        number = cast.index(who)
        axes.text(0, top, when * (when != last), va="top", weight="bold", color=MUTED, in_layout=False)
        axes.plot(margin, top + 0.06, marker=MARKERS[number % len(MARKERS)], color=shades[number], ms=5.5)
        axes.text(margin + 0.15, top, text, va="top", in_layout=False)
        top, last = top + tall(text) + 0.06, when
    return figure
