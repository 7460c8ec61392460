"""Draws the learning curves of the runs that have their config's own settings."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter
from records import Record
from rows import Row


def plotted(records: Sequence[Record]) -> list[Record]:
    return [record for record in records if record.curve and record.has_own_settings]


def draw_curves(path: Path, rows: Mapping[str, Row], records: Sequence[Record]) -> None:
    """Each report has a panel, since their dev sets differ."""
    reports = sorted({rows[record.config].report for record in records})
    figure = Figure((3 + 3.5 * len(reports), 4.2), dpi=130, layout="constrained")
    for axes, report in zip(
        figure.subplots(1, len(reports), squeeze=False)[0], reports, strict=True
    ):
        for record in (each for each in records if rows[each.config].report == report):
            examples, scores = zip(*record.curve, strict=True)
            [line] = axes.plot([n / 1000 for n in examples], scores, ".-", label=_label(record))
            if (reported := rows[record.config].f1) is not None:
                axes.axhline(reported, color=line.get_color(), linestyle="--", linewidth=1)
        axes.set_title(report, loc="left")
        axes.set_xlabel("Thousands of examples seen")
        axes.set_ylabel("F1 on dev (dashed: as reported)")
        axes.set_xlim(left=0)
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.3)
        axes.legend(loc="best", fontsize=9)
    figure.savefig(path)


def _label(record: Record) -> str:
    seed = f", seed {record.seed}" if record.seed else ""
    return f"{record.config}.yaml{seed}{'' if record.is_finished else ' (unfinished)'}"
