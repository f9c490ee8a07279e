"""An exhibit once it has been played: its title, picture, tables, files and command."""

import io
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from sim.analysis import Comparison, Findings, Run, Trace
from sim.analysis.picking import chosen, family_of

from .formats import as_csv, as_json, encoded
from .outlines import Exhibit
from .plots import plot
from .views import View, shown_metrics

PHONE_WIDTH = 4.2
"""Inches."""


class Picture(NamedTuple):
    source: str
    alt: str
    width: int
    height: int


def file_names(exhibit: Exhibit) -> dict[str, str]:
    """What it writes beside the page, by what each holds."""
    question, name = exhibit.question, exhibit.name
    names = {"data": f"{name}.csv"}
    family = family_of(question.metrics, question.plan.metrics) if question.verb == "run" else []
    if family and family[0].what in ("downtime", "ready_by"):
        names["distribution"] = f"{name}-days.csv"
    if not question.has_file:
        names["study"] = f"{name}.json"
    return names


@dataclass(frozen=True)
class Played:
    exhibit: Exhibit
    findings: Findings
    """With the metrics that its command picks."""

    @classmethod
    def of(cls, exhibit: Exhibit, findings: Findings) -> "Played":
        if isinstance(findings, Run | Comparison):
            findings = replace(findings, picked=chosen(exhibit.question.metrics, findings.plan.metrics))
        return cls(exhibit, findings)

    @property
    def title(self) -> str:
        return self.exhibit.title(self.findings)

    @property
    def table(self) -> View | None:
        return self.exhibit.table and self.exhibit.table(self.findings)

    @property
    def is_blank(self) -> bool:
        """A comparison in which nothing changed needs no picture."""
        return isinstance(self.findings, Comparison) and self.findings.is_unchanged

    def files(self) -> dict[str, bytes]:
        names, found = file_names(self.exhibit), self.findings
        if isinstance(found, Run) and found.picked:  # so that the hurt and the dead are beside any downtime
            found = replace(found, picked=shown_metrics(found, found.picked))
        files = {names["data"]: encoded(as_csv(found.rows), "csv")}
        if "distribution" in names and isinstance(found, Run):
            files[names["distribution"]] = encoded(as_csv(found.distribution("downtime")), "csv")
        if "study" in names:
            files[names["study"]] = encoded(as_json({"meta": found.meta}), "json")
        return files

    def command(self, folder: Path, flags: list[str]) -> str:
        saved, found = file_names(self.exhibit).get("study"), self.findings
        trial = ["--trial", str(found.trial)] if isinstance(found, Trace) else []
        file = saved and (folder / saved).as_posix()
        return self.exhibit.question.command(file, *trial, *flags, "--out", f"{self.exhibit.name}.png")

    def picture(self, **options: float) -> Picture:
        """As SVG in a data address. The page sets the title."""
        figure, file = plot(self.findings, title="", **options), io.StringIO()  # type: ignore[arg-type]
        figure.savefig(file, format="svg")
        svg = re.sub(r"<!--.*?-->|<\?xml.*?>|<!DOCTYPE.*?>", "", file.getvalue(), flags=re.S)
        svg = re.sub(r"\s+", " ", re.sub(r">\s+<", "><", svg)).replace("'", "&apos;").replace('"', "'")
        source = "data:image/svg+xml," + quote(svg.strip(), safe="'=:/;,()")
        return Picture(source, figure.alt, *(round(100 * side) for side in figure.get_size_inches()))
