"""Trains a reader, or resumes the run in --out."""

import argparse
import shlex

from tfbidaf.cli import common
from tfbidaf.console import log
from tfbidaf.evaluation.scoring import details, summary
from tfbidaf.training.job import define_job
from tfbidaf.training.launch import launch


@common.command
def main(arguments: common.Arguments) -> None:
    options = _parser().parse_args(arguments)
    job = define_job(
        options.config,
        train=options.train,
        dev=options.dev,
        vectors=options.vectors,
        start_from=options.start_from,
        code=options.code,
        out=options.out,
        overrides=common.overrides(options),
    )
    reader, folder, dev = launch(job, options.max_steps, owns_process=True)
    if folder.path != job.out:
        log.info(f"Done. The chief has saved the run in its {job.out}.")
        return
    best, first = folder.best(), folder.history()[0]
    split = "Dev" if job.config.data.dev else "Held-out"
    if first["step"] == 0:
        print(f"{split} score before: {summary(first)}")
    after = " after" if first["step"] == 0 else ""
    kept = f"step {best['step']:,}" if best["step"] else "the starting weights"
    print(f"{split} score{after}: {summary(best)} ({kept}, saved in {job.out})")
    for line in details(best):
        print(f"  {line}")
    example = dev[0]
    print(f"Question: {example.question}")
    print(f"Answer:   {reader(example.question, example.context)['answer']}")
    print(f"Expected: {example.answers[0] if example.answers else '(no answer)'}", flush=True)
    model = shlex.quote(str(job.out))
    log.info(
        "\nWhat to run next:\n"
        f"  tfbidaf-predict --model {model} --question '...' --context '...'\n"
        f"  tfbidaf-export --model {model}{common.code_flag(options)} --out exported/1"
    )
    if not job.start_from:
        log.info("  tfbidaf-train --config finetune.yaml --from squad1 --train mine.csv")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tfbidaf-train", description=__doc__)
    common.add_training_options(parser, "best.yaml", "data to score on, in place of the config's")
    parser.add_argument(
        "--from",
        dest="start_from",
        metavar="MODEL",
        help="a run folder or a bundled reader to fine-tune",
    )
    return parser
