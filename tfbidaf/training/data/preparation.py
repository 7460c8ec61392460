"""Prepares what a run trains on, and keeps it for the next run that needs the same."""

import dataclasses
from collections.abc import Callable
from typing import Any, TypeVar

from tfbidaf.config.schema import Config
from tfbidaf.console import log
from tfbidaf.data.examples import Tally
from tfbidaf.errors import TfbidafError
from tfbidaf.storage import models
from tfbidaf.storage.run_folder import RunFolder
from tfbidaf.training import settling
from tfbidaf.training.data import splits
from tfbidaf.training.data.corpus import Corpus, encode
from tfbidaf.training.data.decoys import add_decoys
from tfbidaf.training.data.distillation import encode_taught
from tfbidaf.training.data.variants import add_variants
from tfbidaf.training.data.word_choice import build_vocabulary, extend_vocabulary
from tfbidaf.training.job import Job
from tfbidaf.training.teachers import Teacher, find_teacher
from tfbidaf.vectors.pretrained import is_lost
from tfbidaf.vectors.vocabulary import Vocabulary

Value = TypeVar("Value")


@dataclasses.dataclass(frozen=True)
class Inputs:
    """`config` is settled, and `source` is the model that a new run starts from."""

    config: Config
    data: splits.Data
    corpus: Corpus
    vocabulary: Vocabulary
    digest: str
    source: models.StoredModel | None


class Preparer:
    """Holds the last result of each step, so that a search reads its data and vectors once."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[object, Any]] = {}

    def data(self, config: Config) -> splits.Data:
        key = config.data, bool(config.training.teacher)
        return self._once("data", key, lambda: splits.read_data(*key))

    def prepare(self, job: Job, folder: RunFolder) -> Inputs:
        names = job.config.training.teacher
        teacher = find_teacher(names) if names else None
        whole = self.data(job.config)
        config = settling.settle(job.config, job.open_keys, whole.train)
        is_old = folder.started and folder.is_of_first_release
        split = (
            config.data,
            config.model.output.abstains,
            config.abstention.threshold is None,
            is_old,
            teacher,
            config.training.borrowed_questions,
        )
        kept = self._once(
            "split", split, lambda: splits.hold_out_calibration(config, whole, is_old)
        )
        digest = splits.inputs_digest(job, kept)
        if folder.started:
            folder.require_inputs(digest)
        shares = config.augmentation
        variants = bool(shares.typed_questions), bool(shares.capitals), shares.decoys
        data, corpus = self._once(
            "corpus",
            (split, config.text, variants, teacher and config.training.teacher_weight),
            lambda: _encode(config, kept, teacher),
        )
        if folder.started:
            vocabulary, source = models.read_vocabulary(folder.path, config), None
        else:
            key = split, config.vectors, config.model.embedding.contextual, job.start_from
            vocabulary, source = self._once("words", key, lambda: _vocabulary(job, corpus))
        return Inputs(config, data, corpus, vocabulary, digest, source)

    def _once(self, step: str, key: object, make: Callable[[], Value]) -> Value:
        if step not in self._kept or self._kept[step][0] != key:
            self._kept[step] = key, make()
        return self._kept[step][1]


def _encode(
    config: Config, kept: splits.Data, teacher: Teacher | None
) -> tuple[splits.Data, Corpus]:
    tally = Tally()
    tally.ids.update({reason: list(ids) for reason, ids in kept.tally.ids.items()})
    data = dataclasses.replace(kept, tally=tally)
    examples = add_decoys(data.train, config.augmentation.decoys)
    if teacher:
        taught = dataclasses.replace(data, train=examples)
        examples, corpus = encode_taught(teacher, taught, config, tally)
    else:
        corpus = encode(examples, config.text, tally, config.model.output.abstains)
    tally.report()
    return data, add_variants(corpus, examples, config)


def _vocabulary(job: Job, corpus: Corpus) -> tuple[Vocabulary, models.StoredModel | None]:
    if not job.start_from:
        contextual = job.config.model.embedding.contextual
        return build_vocabulary(corpus.counts(), job.config.vectors, contextual), None
    source = models.read_model(job.start_from, job.vectors)
    is_bundle = "hub_vectors" in models.read_manifest(job.start_from)
    if source.vocabulary.encoder:  # Its pieces spell any word.
        if not is_bundle and job.vectors:
            raise TfbidafError(f"{job.start_from} holds its own encoder. Leave `vectors` out.")
        return source.vocabulary, source
    vectors = (source.config if is_bundle else job.config).vectors
    if (
        vectors.source
        and vectors.source == source.config.vectors.source
        and is_lost(vectors.source)
    ):
        log.warning(
            f"{vectors.source} is not here, so words that are new to the model get no vectors. "
            "If you have that file, name it with `vectors`."
        )
        return source.vocabulary, source
    return extend_vocabulary(source.vocabulary, corpus.counts(), vectors), source
