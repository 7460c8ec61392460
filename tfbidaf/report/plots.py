"""The page's plots, each as SVG in which text is still text."""

import contextlib
import io
import warnings
from collections.abc import Iterator, Sequence

import matplotlib
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator

from tfbidaf.report.groups import Row, reliability
from tfbidaf.report.outcomes import Dataset, Outcome

_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "tfbidaf",
    "text.parse_math": False,  # Or a label such as "$5 or $6" would be set as a formula.
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.alpha": 0.3,
}
_LONGEST = 20  # Longer answers share the last bar.


@contextlib.contextmanager
def style() -> Iterator[None]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The browser draws the text.
        warnings.filterwarnings("ignore", "Matplotlib currently does not support")
        yield


def histograms(data: Dataset) -> Markup:
    figure, panels = _figure(4, 2.3)
    series = {
        "Context, tokens": data.context_lengths,
        "Question, tokens": np.array([len(tokens) for tokens in data.questions]),
        "Answer, tokens": data.answer_lengths[data.answerable],
    }
    for panel, (label, values) in zip(panels, series.items(), strict=False):
        panel.set_xlabel(label)
        if values.size:
            width = values.max() // 40 + 1
            edges = [edge - 0.5 for edge in range(0, values.max() + width + 1, width)]
            panel.hist(values, edges, color="grey")
            panel.set_title(f"mean {values.mean():.1f}, longest {values.max():,}", size=9)
    panels[3].hist(data.positions[~np.isnan(data.positions)], 20, range=(0, 1), color="grey")
    panels[3].set_xlabel("Answer's start / context length")
    panels[0].set_ylabel("Questions")
    return _svg(figure)


def learning_curves(outcomes: Sequence[Outcome]) -> Markup:
    figure, panels = _figure(3, 2.8)
    labels = {"loss": "Training loss", "NLL": "NLL on the run's own dev data"}
    labels["f1"] = "F1 on the run's own dev data"
    for panel, (key, label) in zip(panels, labels.items(), strict=True):
        for number, outcome in enumerate(outcomes):
            rows = [row for row in outcome.history if key in row]
            points = [[row[name] for row in rows] for name in ("examples", key)]
            marker = "." if len(rows) < 40 else ""
            panel.plot(*points, marker=marker, color=f"C{number}", linewidth=1)
        panel.set(xlabel="Examples seen", ylabel=label)
        panel.xaxis.set_major_formatter(EngFormatter(sep=""))
        panel.set_visible(any(key in row for outcome in outcomes for row in outcome.history))
    return _svg(figure, outcomes, [bool(outcome.history) for outcome in outcomes])


def group_scores(rows: Sequence[Row], outcomes: Sequence[Outcome]) -> Markup:
    figure, panels = _figure(2, 1 + len(rows) * (0.12 + 0.1 * len(outcomes)), sharey=True)
    for panel, (key, label) in zip(panels, {"exact": "EM", "f1": "F1"}.items(), strict=True):
        for number in range(len(outcomes)):
            mean, low, high = np.array([getattr(row, key)[number] for row in rows]).T
            places = np.arange(len(rows)) + 0.7 * ((number + 0.5) / len(outcomes) - 0.5)
            spread = [mean - low, high - mean]
            panel.errorbar(mean, places, xerr=spread, fmt="o", markersize=4, color=f"C{number}")
        panel.set(xlabel=label, xlim=(-2, 102), ylim=(len(rows) - 0.5, -0.5))
    panels[0].set_yticks(range(len(rows)), [_label(row.name) for row in rows])
    return _svg(figure, outcomes)


def answer_lengths(data: Dataset, outcomes: Sequence[Outcome]) -> Markup:
    def shares(lengths: np.ndarray) -> np.ndarray:
        counts = np.bincount(lengths.clip(max=_LONGEST), minlength=_LONGEST + 1)[1:]
        return 100 * counts / max(counts.sum(), 1)

    figure, (overall, paired) = _figure(2, 2.8)
    tokens, gold = np.arange(1, _LONGEST + 1), data.answer_lengths.clip(max=_LONGEST)
    overall.bar(tokens, shares(data.answer_lengths), color="lightgrey")
    overall.set(xlabel=f"Tokens, up to {_LONGEST} or more (grey: gold)", ylabel="% of answers")
    paired.plot(tokens, tokens, ":", color="grey")
    paired.set(xlabel="Gold length", ylabel="Mean predicted length")
    for number, outcome in enumerate(outcomes):
        overall.plot(tokens, shares(outcome.lengths), ".-", color=f"C{number}")
        seen = np.unique(gold[(gold > 0) & (outcome.lengths > 0)])
        means = [outcome.lengths[(gold == each) & (outcome.lengths > 0)].mean() for each in seen]
        paired.plot(seen, means, ".-", color=f"C{number}")
    for panel in (overall, paired):
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    return _svg(figure, outcomes)


def calibration(outcomes: Sequence[Outcome]) -> Markup:
    figure, (curve, counts) = _figure(2, 3)
    curve.plot([0, 1], [0, 1], ":", color="grey")
    for number, outcome in enumerate(outcomes):
        score, right, count = reliability(outcome)
        curve.plot(score, right, ".-", color=f"C{number}")
        counts.plot(score, count, ".-", color=f"C{number}")
    curve.set(xlabel="Score", ylabel="Share of exact answers")
    counts.set(xlabel="Score", ylabel="Questions", xlim=(0, 1), ylim=(0, None))
    return _svg(figure, outcomes)


def no_answer_probabilities(data: Dataset, outcomes: Sequence[Outcome]) -> Markup:
    figure, panels = _figure(2, 2.6, sharey=True)
    kinds = {"Answerable": data.answerable, "Unanswerable": ~data.answerable}
    for panel, (title, members) in zip(panels, kinds.items(), strict=True):
        for number, outcome in enumerate(outcomes):
            if "threshold" in outcome.scores:
                values = np.array([verdict.no_answer for verdict in outcome.verdicts])[members]
                panel.hist(values, 20, range=(0, 1), histtype="step", color=f"C{number}")
                panel.axvline(outcome.scores["threshold"], linestyle=":", color=f"C{number}")
        panel.set(title=title, xlabel="No-answer probability (dotted: the threshold)")
    panels[0].set_ylabel("Questions")
    return _svg(figure, outcomes, ["threshold" in outcome.scores for outcome in outcomes])


def _figure(columns: int, height: float, sharey: bool = False) -> tuple[Figure, list[Axes]]:
    figure = Figure((10, height), layout="constrained")
    return figure, list(figure.subplots(1, columns, sharey=sharey))


def _label(text: str) -> str:
    text = "".join(character if character.isprintable() else "?" for character in text)
    return text if len(text) <= 40 else text[:39] + "…"


def _svg(figure: Figure, outcomes: Sequence[Outcome] = (), drawn: Sequence[bool] = ()) -> Markup:
    if len(outcomes) > 1:
        numbers = [n for n in range(len(outcomes)) if not drawn or drawn[n]]
        keys = [Line2D([], [], color=f"C{n}") for n in numbers]
        names = [_label(outcomes[n].name) for n in numbers]
        figure.legend(keys, names, loc="outside upper right", ncols=4, frameon=False)
    text = io.StringIO()
    figure.savefig(
        text, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
    )
    return Markup(text.getvalue()[text.getvalue().index("<svg") :])
