"""The models that a student learns from: any reader of ours, or a transformer's span head."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from tfbidaf.answering.batching import Batching, in_batches
from tfbidaf.answering.distributions import Distribution, average, normalise
from tfbidaf.answering.network import Member
from tfbidaf.answering.token_logits import token_logits
from tfbidaf.data.examples import Example, digest
from tfbidaf.errors import TfbidafError
from tfbidaf.storage import models
from tfbidaf.text.tokenizer import tokenize
from tfbidaf.vectors import hub, transformer

Teach = Callable[[Sequence[Example]], list[Distribution]]
SPAN_HEAD_FILES = (transformer.CONFIG, "tokenizer.json", transformer.WEIGHTS)
_BATCHING = Batching("questions", items=16, size=50_000, has_bar=False)  # Sizes are characters.


class Teacher(NamedTuple):
    """One model or an ensemble. It is opened only when a question is not yet in the cache."""

    folders: list[Path]

    def digest(self) -> str:
        ours, theirs = (models.CONFIG, models.WEIGHTS), SPAN_HEAD_FILES
        files = [f / name for f in self.folders for name in (ours if _is_ours(f) else theirs)]
        return digest([models.checksum(path) for path in files])

    def open(self) -> Teach:
        """Each example needs a word in its question and in its passage."""
        members = [_open_ours(f) if _is_ours(f) else _open_theirs(f) for f in self.folders]

        def run(batch: list[Example]) -> list[Distribution]:
            return [average(own) for own in zip(*(each(batch) for each in members), strict=True)]

        return lambda examples: in_batches(
            run, examples, [len(example.context) for example in examples], _BATCHING
        )


def find_teacher(names: str | list[str]) -> Teacher:
    folders = []
    for name in [names] if isinstance(names, str) else names:
        path = Path(name).expanduser()
        is_on_hub = hub.is_name(name) and not path.parent.exists()
        if is_on_hub or (path / transformer.CONFIG).exists():
            folders.append(transformer.locate(name, SPAN_HEAD_FILES))
        else:
            folders += models.member_folders(models.find_model(name))
    return Teacher(folders)


def _is_ours(folder: Path) -> bool:
    return (folder / models.MANIFEST).exists()


def _open_ours(folder: Path) -> Teach:
    from tfbidaf.answering.onnx_network import OnnxNetwork  # Its import starts ONNX Runtime.

    try:
        stored = models.read_model(folder)
    except TfbidafError as error:  # `vectors` are the student's.
        raise TfbidafError(
            str(error).replace("`vectors`", "training.teacher, as an ONNX export")
        ) from None
    member = Member.of(OnnxNetwork(stored), stored.config, stored.vocabulary)

    def teach(examples: Sequence[Example]) -> list[Distribution]:
        tokens = functools.cache(tokenize)
        queries = [(tokens(example.question), [tokens(example.context)]) for example in examples]
        return [normalise(logits) for logits in token_logits(member, queries)]

    return teach


def _open_theirs(folder: Path) -> Teach:
    from tfbidaf.training.span_head import SpanHead

    head = SpanHead(folder)
    return lambda examples: [head(example.question, example.context) for example in examples]
