"""Writes the results page. Only a whole run of a config stands beside a reported score."""

import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import Template
from textwrap import fill
from urllib.parse import quote

from curves import draw_curves, plotted
from records import Record
from rows import Row
from tabulate import tabulate

_SCORES = {"exact": "EM", "f1": "F1", "AvNA": "AvNA", "avna": "AvNA"}
_COMPARED = {"f1": "F1", "HasAns_span_f1": "Best-span F1", "NLL": "NLL"}


def write_page(path: Path, rows: Mapping[str, Row], records: Sequence[Record]) -> None:
    reports = sorted({row.report for row in rows.values()})
    blundell_li, fiore = (
        _report([row for row in rows.values() if row.report == report], records)
        for report in reports
    )
    others = [record for record in records if not record.is_full]
    text = Template(Path(__file__).with_name("page.md").read_text("utf-8")).substitute(
        blundell_li=blundell_li,
        fiore=fiore,
        curves=_curves(path, rows, plotted(records)),
        reduced=_reduced(others) or "Not run.",
        comparisons=_table(
            ["Config", "Against", "Score", "Reported gain", "Our gain", "Seed spread", "Verdict"],
            _comparisons(rows, [record for record in others if record.is_finished]),
        ),
    )
    path.write_text(text, "utf-8")


def _curves(page: Path, rows: Mapping[str, Row], records: Sequence[Record]) -> str:
    if not records:
        return "Not run."
    draw_curves(page.with_suffix("") / "curves.png", rows, records)
    return f"![F1 on dev against the examples seen, for each run]({quote(page.stem)}/curves.png)"


def _table(headers: list[str], cells: list[list[str]]) -> str:
    if not cells:
        return "Not run."
    return tabulate(cells, headers, "github", disable_numparse=True)


def _scores(scores: Mapping[str, float], digits: str = ".2f") -> str:
    return ", ".join(
        f"{name} {scores[key]:{digits}}" for key, name in _SCORES.items() if key in scores
    )


def _hardware(record: Record) -> str:
    return " and ".join(record.hardware)


def _time(record: Record, stated_hardware: str = "") -> str:
    own = _hardware(record)
    return f"{record.seconds / 60:.0f} min" + ("" if own == stated_hardware else f" on {own}")


def _report(rows: Sequence[Row], records: Sequence[Record]) -> str:
    """One report's table, then a paragraph for each of our runs in it."""
    own = {
        row.config: [r for r in records if r.config == row.config and r.has_own_settings]
        for row in rows
    }
    table = _table(
        ["Source", "Row", "Config", "Reported", "Ours, in full"],
        [_row_cells(row, own[row.config]) for row in rows],
    )
    budgets = (_budget(run) for runs in own.values() for run in runs if run.is_full)
    return "\n\n".join([table, *budgets])


def _budget(record: Record) -> str:
    files = f" Files: {', '.join(record.sources)}." if record.sources else ""
    text = (
        f"`{record.config}.yaml`, seed {record.seed}: {record.examples:,} examples in "
        f"{_time(record)}. Scored on {record.scores['total']:,} questions.{files}"
    )
    return fill(text, 100, break_on_hyphens=False)


def _row_cells(row: Row, runs: Sequence[Record]) -> list[str]:
    full = [run for run in runs if run.is_full]
    marked = (_scores(r.scores) + ", with other vectors" * ("vectors" in r.changes) for r in full)
    ours = "; ".join(marked) or ("unfinished" if runs else "not run")
    reported = row.reported if isinstance(row.reported, str) else _scores(row.reported, "g")
    return [row.source, row.name, f"`{row.config}.yaml`", reported, ours]


def _reduced(records: Sequence[Record]) -> str:
    """One table for each setting, under the sentence that states it."""
    groups = defaultdict(list)
    for record in records:
        groups[_setting(record)].append(record)
    parts = []
    for setting, runs in groups.items():
        names = {key: name for key, name in (_SCORES | _COMPARED).items() if key in runs[0].scores}
        usual = statistics.mode(map(_hardware, runs))
        cells = []
        for run in runs:
            scores = (f"{run.scores[key]:.2f}" for key in names)
            cells.append([f"`{run.config}.yaml`", str(run.seed), *scores, _time(run, usual)])
        parts.append(fill(f"{setting} Trained on {usual}.", 100, break_on_hyphens=False))
        parts.append(_table(["Config", "Seed", *names.values(), "Time"], cells))
    return "\n\n".join(parts)


def _setting(record: Record) -> str:
    budget = f"{record.examples:,} examples, scored on {record.scores['total']:,} questions"
    if not record.is_finished:
        planned = f" of {record.planned_steps:,}" if record.planned_steps else ""
        budget += f", stopped at step {record.steps:,}{planned}"
    changes = ", ".join(f"`{key}` {value}" for key, value in record.changes.items())
    details = {"Changed": changes, "Files": ", ".join(record.sources)}
    return " ".join([f"**{budget}.**", *(f"{name}: {s}." for name, s in details.items() if s)])


def _comparisons(rows: Mapping[str, Row], records: Sequence[Record]) -> list[list[str]]:
    """Compares each config with the one that it extends, where both have had one budget."""

    def runs(config: str | None, like: Record) -> list[Record]:
        budget = like.changes, like.sources
        return [r for r in records if r.config == config and (r.changes, r.sources) == budget]

    cells = []
    for record in {(r.config, str(r.changes)): r for r in records}.values():
        row = rows[record.config]
        if not (row.base and (against := runs(row.base, record))):
            continue
        if row.own_keys <= record.changes.keys():  # The budget has replaced what sets it apart.
            continue
        base_f1 = rows[row.base].f1
        reported = None if row.f1 is None or base_f1 is None else row.f1 - base_f1
        for key in _COMPARED if "HasAns_span_f1" in record.scores else ["f1"]:
            sides = [[r.scores[key] for r in side] for side in (runs(row.config, record), against)]
            gain = (statistics.fmean(sides[0]) - statistics.fmean(sides[1])) * (-1) ** (
                key == "NLL"
            )
            spread = max(max(s) - min(s) for s in sides) if min(map(len, sides)) > 1 else None
            cells.append(
                [
                    f"`{row.config}.yaml`",
                    f"`{row.base}.yaml`",
                    _COMPARED[key],
                    f"{reported:+.2f}" if reported is not None and key == "f1" else "",
                    f"{gain:+.2f}",
                    "one seed" if spread is None else f"{spread:.2f}",
                    _verdict(reported, gain, spread),
                ]
            )
    return cells


def _verdict(reported: float | None, gain: float, spread: float | None) -> str:
    if spread is not None and abs(gain) <= spread:
        return "smaller than the spread"
    if reported is None or spread is None:
        return ""
    return "same direction" if (gain > 0) == (reported > 0) else "opposite direction"
