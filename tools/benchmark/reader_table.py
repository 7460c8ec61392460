"""The readers' results as text: a Markdown table, and ratios beside their targets."""

from collections.abc import Sequence
from typing import NamedTuple

from reader_costs import Costs
from sides import PEERS
from tabulate import tabulate

_YARDSTICK = "DistilBERT"
_SPEED_TARGETS = {"squad1": (12, 20), "squad2-minilm": (2, 3)}  # The least, and the aim.
_HEADINGS = ("Reader", "F1", "One question", "Each in a batch", "Start", "Memory", "With the batch")


class Result(NamedTuple):
    name: str
    f1: float
    costs: Costs

    @property
    def is_peer(self) -> bool:
        return self.name in PEERS


def table(results: Sequence[Result]) -> str:
    rows = [
        (
            f"{result.name}, int8" if result.is_peer else f"`{result.name}`",
            f"{result.f1:.1f}",
            *(f"{1e3 * time:.1f} ms" for time in (result.costs.single, result.costs.batched)),
            f"{result.costs.start:.2f} s",
            *(f"{peak:,.0f} MB" for peak in (result.costs.megabytes, result.costs.batch_megabytes)),
        )
        for result in results
    ]
    return tabulate(rows, _HEADINGS, "github", disable_numparse=True)


def ratios(results: Sequence[Result]) -> list[str]:
    """Compares each of our readers with DistilBERT."""
    theirs = next(result.costs for result in results if result.name == _YARDSTICK)
    lines = []
    for name, _, ours in (result for result in results if not result.is_peer):
        speed, memory = theirs.single / ours.single, ours.megabytes / theirs.megabytes
        start = ours.start / theirs.start
        lines.append(f"{name} beside {_YARDSTICK}:")
        least, aim = _SPEED_TARGETS.get(name, (0, 0))
        is_held = name == "squad1"
        for phrase, target, met in (
            (
                f"{speed:.1f} times as fast for one question",
                least and f"at least {least}, aim {aim}",
                speed >= least,
            ),
            (f"{theirs.batched / ours.batched:.1f} times as fast in a batch", None, True),
            (f"{memory:.2f} times the memory", is_held and "at most 1", memory <= 1),
            (f"{start:.2f} times the start time", is_held and "at most 2", start <= 2),
        ):
            verdict = f" (target: {target}; {'met' if met else 'missed'})"
            lines.append(f"  {phrase}{verdict if target else ''}")
    return lines
