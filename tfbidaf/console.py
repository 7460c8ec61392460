"""Progress and warnings. They go to standard error, which leaves standard output for results."""

import sys
from typing import Any

from tqdm import tqdm


def say(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


def counted(number: float, noun: str) -> str:
    """Returns `1 question` or `10,570 questions`."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def progress(description: str, **options: Any) -> tqdm:
    """A bar that appears once the work has taken a second, and that does not flood a log file."""
    interval = 0.2 if sys.stderr.isatty() else 15.0
    defaults = {"mininterval": interval, "maxinterval": 60, "delay": 1, "leave": False}
    return tqdm(desc=description, dynamic_ncols=True, **{**defaults, **options})
