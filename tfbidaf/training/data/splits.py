"""Reads a run's examples, and sets aside those that score it."""

import dataclasses
import itertools

from tfbidaf.config.schema import Config, DataConfig
from tfbidaf.console import counted, log
from tfbidaf.data.examples import Example, Tally, digest, hold_out, require_labels
from tfbidaf.data.sources import read_examples
from tfbidaf.errors import TfbidafError
from tfbidaf.storage import models
from tfbidaf.training.job import Job
from tfbidaf.training.teachers import find_teacher

_QUESTIONS_TO_FIT = 20  # Of each kind. With fewer, a threshold would fit their accidents.
_HOW_TO_MARK = (
    "To mark a question as unanswerable, write CANNOTANSWER as its answer, or set is_impossible "
    "to true."
)


@dataclasses.dataclass(frozen=True)
class Data:
    """`calibration` is held out of the training set to fit the threshold. It may be `dev`.

    `unlabelled` questions are for a teacher to label.
    """

    train: list[Example]
    dev: list[Example]
    tally: Tally
    calibration: list[Example] = dataclasses.field(default_factory=list)
    unlabelled: list[Example] = dataclasses.field(default_factory=list)


def read_data(config: DataConfig, has_teacher: bool = False) -> Data:
    tally, unlabelled = Tally(), []
    if has_teacher:
        every = read_examples(str(config.train), tally, "train")
        blanks_count = config.blank_answers == "unanswerable"
        is_open = [e.answers is None or (e.blank and not blanks_count) for e in every]
        unlabelled = list(itertools.compress(every, is_open))
        train = [example for example, skip in zip(every, is_open, strict=True) if not skip]
    else:
        train = _labelled(str(config.train), config, tally, "train")
    if config.dev:
        dev = _labelled(config.dev, config, Tally(), "dev")  # Scoring needs no offsets.
    elif not train:
        raise TfbidafError(
            f"{config.train} has no answers to score on. Label some of its questions or, outside "
            "a search, pass others with `dev`."
        )
    else:
        train, dev = hold_out(train, config.holdout)
    kind = "dev question" if config.dev else "held-out question"
    log.info(f"Read {counted(len(train), 'training question')} and {counted(len(dev), kind)}.")
    return Data(train, dev, tally, unlabelled=unlabelled)


def hold_out_calibration(config: Config, data: Data, even_if_few: bool = False) -> Data:
    """The threshold is never fitted on a dev set, nor on a handful of questions.

    `even_if_few` keeps such a handful out of training all the same, as formats 1 and 2 did.
    """
    if not config.model.output.abstains or config.abstention.threshold is not None:
        return data
    train, held = data.train, [] if config.data.dev else data.dev
    if len({bool(example.answers) for example in train}) < 2:
        held = []
    elif config.data.dev and len({example.context for example in train}) > 1:
        train, held = hold_out(train, config.data.holdout)
    unanswerable = sum(not example.answers for example in held)
    if min(unanswerable, len(held) - unanswerable) < _QUESTIONS_TO_FIT:
        log.info(
            f"The no-answer threshold is not fitted: that takes {_QUESTIONS_TO_FIT} held-out "
            "questions with an answer, and as many without."
        )
        return dataclasses.replace(data, train=train) if even_if_few else data
    if config.data.dev:
        log.info(f"{len(held):,} training questions are held out to fit the no-answer threshold.")
    else:
        log.info("The held-out questions also fit the no-answer threshold.")
    return dataclasses.replace(data, train=train, calibration=held)


def inputs_digest(job: Job, data: Data) -> str:
    """Changes if the examples do, the weights that the run starts from, or its teacher."""
    texts = [models.checksum(job.start_from / models.WEIGHTS) if job.start_from else ""]
    if teacher := job.config.training.teacher:
        texts.append(find_teacher(teacher).digest())
    for examples in (data.train + data.unlabelled, data.dev):
        parts = (
            (e.title, e.context, e.question, str(e.span), *(e.answers or ())) for e in examples
        )
        texts.append(digest([text for part in parts for text in part]))
    return digest(texts)


def _labelled(source: str, config: DataConfig, tally: Tally, argument: str) -> list[Example]:
    examples = read_examples(source, tally, argument)
    require_labels(examples, source)
    if config.blank_answers == "unanswerable" or not any(example.blank for example in examples):
        return examples
    for example in examples:
        if example.blank:
            tally.add("skipped: blank answer", example.id)
    labelled = [example for example in examples if not example.blank]
    if not labelled:
        raise TfbidafError(f"Every answer in {source} is blank. Fill some in. {_HOW_TO_MARK}")
    rows = counted(len(examples) - len(labelled), "row")
    log.warning(f"Skipping {rows} of {source} with a blank answer, as unlabelled. {_HOW_TO_MARK}")
    return labelled
