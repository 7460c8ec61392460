"""Trains a reader, or resumes the run in --out."""

import argparse
import shlex
from typing import Any

from tfbidaf import runtime
from tfbidaf.cli.common import DATA_HELP, Arguments, command, positive
from tfbidaf.config.yaml_file import parse_yaml
from tfbidaf.console import say
from tfbidaf.errors import TfbidafError
from tfbidaf.scoring import summary
from tfbidaf.storage.run_folder import RunFolder
from tfbidaf.training.job import define_job


@command
def main(arguments: Arguments) -> None:
    options = _parser().parse_args(arguments)
    job = define_job(
        options.config,
        train=options.train,
        dev=options.dev,
        vectors=options.vectors,
        start_from=options.start_from,
        out=options.out,
        overrides=dict(map(_setting, options.set)),
    )
    with RunFolder.claim(job.out, job.config) as folder:
        runtime.import_tensorflow()
        from tfbidaf.training.run import run

        reader, data = run(job, folder, options.max_steps)
    best, first = folder.best(), folder.history()[0]
    split = "Dev" if job.config.data.dev else "Held-out"
    if first["step"] == 0:
        print(f"{split} score before: {summary(first)}")
    after = " after" if first["step"] == 0 else ""
    print(f"{split} score{after}: {summary(best)} (step {best['step']:,}, saved in {job.out})")
    example = data.dev[0]
    print(f"Question: {example.question}")
    print(f"Answer:   {reader(example.question, example.context)['answer']}")
    print(f"Expected: {example.answers[0] if example.answers else '(no answer)'}", flush=True)
    model = shlex.quote(str(job.out))
    say(
        "\nWhat to run next:\n"
        f"  tfbidaf-predict --model {model} --question '...' --context '...'\n"
        f"  tfbidaf-export --model {model} --out exported/1\n"
        "  tfbidaf-train --config finetune.yaml --from squad1 --train mine.csv"
    )


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tfbidaf-train", description=__doc__)
    add = parser.add_argument
    add("--config", required=True, help="a YAML file, or a shipped one such as best.yaml")
    add("--train", metavar="FILE", help=f"training data: {DATA_HELP}")
    add("--dev", metavar="FILE", help="data to score on, in place of the config's")
    add("--vectors", metavar="FILE_OR_HUB_NAME", help="word vectors, or 'none'")
    add("--from", dest="start_from", metavar="MODEL", help="a run folder or squad1, to fine-tune")
    add("--out", metavar="DIR", help="the run folder (default: runs/ and the config's name)")
    add("--max-steps", type=positive, metavar="N", help="stop at step N; the schedule is unchanged")
    add(
        "--set",
        nargs="+",
        action="extend",
        default=[],
        metavar="KEY=VALUE",
        help="override a setting, as in model.hidden_size=100",
    )
    return parser


def _setting(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals:
        raise TfbidafError(f"--set takes KEY=VALUE, as in model.hidden_size=100, not '{text}'.")
    return key.strip(), parse_yaml(value, f"--set {key}")
