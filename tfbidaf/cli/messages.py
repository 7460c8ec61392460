"""Shows the package's log on standard error, in the words of the command line."""

import contextlib
import logging
import re
import sys
from collections.abc import Iterator

from tfbidaf.console import Bar, log

_FLAGS = {"start_from": "--from", "overrides": "--set", "Collection.skipped": "--list-files"} | {
    name: "--" + name.replace("_", "-")
    for name in (
        "code",
        "data",
        "dev",
        "index",
        "max_steps",
        "out",
        "ranker",
        "threshold",
        "top_k",
        "train",
        "trials",
        "vectors",
    )
}
_ARGUMENT = re.compile(rf"`({'|'.join(_FLAGS)})(?:='(\w+)')?`")


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        Bar.write(_ARGUMENT.sub(_as_flag, record.getMessage()), sys.stderr)


def _as_flag(argument: re.Match[str]) -> str:
    name, value = argument.groups()
    return f"{_FLAGS[name]} {value}" if value else _FLAGS[name]


@contextlib.contextmanager
def shown() -> Iterator[None]:
    handler, level, propagate = _Handler(), log.level, log.propagate
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False  # absl gives the root logger a handler, which would repeat each line.
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
        log.propagate = propagate
