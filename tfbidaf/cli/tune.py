"""Searches for good settings with Keras Tuner, or resumes the search in --out."""

import argparse
import contextlib
import shlex

from tfbidaf import runtime
from tfbidaf.cli import common
from tfbidaf.console import counted, log
from tfbidaf.storage.run_folder import RunFolder
from tfbidaf.training.data.preparation import Preparer
from tfbidaf.training.data.splits import inputs_digest
from tfbidaf.tuning.folder import TuningFolder
from tfbidaf.tuning.plan import Plan, read_plan


@common.command
def main(arguments: common.Arguments) -> None:
    parser = argparse.ArgumentParser(prog="tfbidaf-tune", description=__doc__)
    common.add_training_options(parser, "search.yaml", "only recorded in the winning config")
    parser.add_argument("--trials", type=common.positive, metavar="N", help="how many, in all")
    options = parser.parse_args(arguments)
    flags = {"data.train": options.train, "data.dev": options.dev, "trials": options.trials}
    given = common.overrides(options) | {key: v for key, v in flags.items() if v is not None}
    plan = read_plan(options.config, options.out, options.vectors, given, options.code)
    from tfbidaf.tuning import cluster  # The slim install lacks its libraries.

    folder, is_worker = TuningFolder(plan.out), cluster.is_worker()
    plan = folder.resumed(plan)
    with contextlib.ExitStack() as stack:
        if not is_worker:
            stack.enter_context(folder.claim())
            stack.enter_context(cluster.keeping_workers_waiting(folder))
        runtime.import_tensorflow()
        from tfbidaf.tuning import tuner

        tuner.leave_gpus_to_trials()
        preparer, job = Preparer(), plan.trial_job({}, plan.out)
        digest = inputs_digest(job, preparer.data(job.config))
        if is_worker:
            cluster.wait_for_chief(folder)
        elif not folder.started:  # Bad data or vectors must not be recorded as the search's own.
            preparer.prepare(job, RunFolder(folder.run_folder("base")))
        folder.require(plan, digest)
        if not is_worker:
            folder.upgrade()
        tuner.tune(plan, folder, preparer, options.max_steps)
        if is_worker:
            log.info("No trial is left. The chief writes the results.")
        else:
            _finish(plan, folder, common.code_flag(options))


def _finish(plan: Plan, folder: TuningFolder, code_flag: str) -> None:
    from tfbidaf.tuning.oracles import FACTOR
    from tfbidaf.tuning.summary import BEST, describe, summarise

    results = folder.results()
    if len(results) < plan.config.trials:
        trials = counted(len(results), "trial")
        log.info(f"\nStopped after {trials}: the space has no untried point left.")
    elif plan.config.method == "hyperband":
        first_rung = FACTOR ** (plan.config.rungs - 1)
        if len({describe(result.values) for result in results}) == len(results) <= first_rung:
            log.info(f"\nNo trial has moved up: the first rung takes {first_rung}. Raise `trials`.")
    print(summarise(plan, folder), flush=True)
    out, best = shlex.quote(str(plan.out)), shlex.quote(str(folder.run_folder(results[0].trial)))
    log.info(
        f"\nThe plot is {plan.out / 'scores.png'}, and the best trial's model is {best}.\n"
        "What to run next:\n"
        f"  tfbidaf-train --config {out}/{BEST}{code_flag} --out {out}-winner\n"
        f"  tensorboard --logdir {out}/tensorboard"
    )
