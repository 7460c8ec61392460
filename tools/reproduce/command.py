"""Runs rows of the two reports, resuming where it can, and writes the results page."""

import argparse
import json
import signal
import subprocess
import sys
from pathlib import Path

from page import write_page
from records import update
from rows import Row, read_rows

from tfbidaf.cli import common
from tfbidaf.console import log
from tfbidaf.data.examples import digest
from tfbidaf.errors import TfbidafError

# One small budget for every row: 64,000 examples, scored once.
REDUCED = {
    "model.hidden_size": 64,
    "training.batch_size": 32,
    "training.steps": 2000,
    "training.evaluate_every": 2000,
}
_TRAIN = "from tfbidaf.cli.train import main; raise SystemExit(main())"


@common.command
def main(arguments: common.Arguments) -> None:
    options, rows = _parser().parse_args(arguments), read_rows()
    names = [Path(name).name.removesuffix(".yaml") for name in options.configs] or list(rows)
    if unknown := [name for name in names if name not in rows]:
        raise TfbidafError(f"'{unknown[0]}' is no row of a report. Use: {', '.join(rows)}.")
    jobs = [] if options.page_only else [(seed, name) for seed in options.seeds for name in names]
    failed = []
    try:
        for number, (seed, name) in enumerate(jobs, 1):
            log.info(f"\nRun {number} of {len(jobs)}: {name}, seed {seed}.")
            if not _train(rows[name], seed, options):
                failed.append(name)
    finally:
        store = options.page.with_suffix("") / "runs.json"
        write_page(options.page, rows, update(store, options.runs, set(rows)))
        print(f"Wrote {options.page}.")
    if failed:
        raise TfbidafError(f"These did not finish: {', '.join(failed)}. The same command resumes.")


def _train(row: Row, seed: int, options: argparse.Namespace) -> bool:
    """Each run has its own process, which chooses its own devices and frees its memory."""
    budget = "reduced-" * options.reduced + (f"{digest(options.set):.6}-" if options.set else "")
    out = options.runs / f"{row.config}+{budget}seed{seed}"
    settings = {**(REDUCED if options.reduced else {}), **common.overrides(options), "seed": seed}
    train, dev = (options.squad2 if row.abstains else options.squad1) or (None, None)
    flags = {"train": train, "dev": dev, "vectors": options.vectors, "max-steps": options.max_steps}
    command = [sys.executable, "-c", _TRAIN, f"--config={row.config}.yaml", f"--out={out}"]
    command += [f"--{flag}={value}" for flag, value in flags.items() if value]
    command += [f"--set={key}={json.dumps(value)}" for key, value in settings.items()]
    return _wait_for(command) == 0


def _wait_for(command: list[str]) -> int:
    """Ctrl-C reaches both processes, but SIGTERM has to be passed on. Either ends the tool."""
    with subprocess.Popen(command) as process:

        def stop(number: int, frame: object) -> None:
            process.terminate()
            raise SystemExit(128 + number)

        previous = signal.signal(signal.SIGTERM, stop)
        try:
            return process.wait()
        finally:
            process.wait()  # It saves its step first.
            signal.signal(signal.SIGTERM, previous)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python tools/reproduce", description=__doc__)
    add = parser.add_argument
    add("configs", nargs="*", metavar="CONFIG", help="such as bl-h100 (default: every row)")
    add("--reduced", action="store_true", help="h = 64 and 64,000 examples, to compare rows")
    add("--seeds", type=int, nargs="+", default=[0], metavar="N")
    add("--squad1", nargs=2, metavar=("TRAIN", "DEV"), help="files in place of tfds's SQuAD 1.1")
    add("--squad2", nargs=2, metavar=("TRAIN", "DEV"), help="the same for 2.0")
    add("--vectors", metavar="FILE", help="in place of each report's GloVe")
    add("--max-steps", type=common.positive, metavar="N", help="stop each run at step N")
    common.add_set_option(parser)
    add("--runs", type=Path, default=Path("runs/reproduce"), metavar="DIR")
    add("--page", type=Path, default=Path("docs/results.md"), metavar="FILE")
    add("--page-only", action="store_true", help="train nothing")
    return parser
