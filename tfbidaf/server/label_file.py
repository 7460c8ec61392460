"""Keeps people's labels as JSON Lines, in a form that training reads as it is."""

import contextlib
import datetime
import errno
import os
import stat
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, Self

import filelock
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from tfbidaf import limits
from tfbidaf.errors import TfbidafError
from tfbidaf.storage import files

_SUFFIXES = (".jsonl", ".json")
_WAIT_SECONDS = 20
_OWNER_ONLY = 0o600  # Labels quote the documents.


class LabelFileError(TfbidafError):
    """The file cannot be read or written. It is left as it was."""


class Gold(BaseModel):
    text: str = Field(pattern=r"\S")
    answer_start: int = Field(ge=0, description="In code points.")


class Label(BaseModel):
    """One line of the labels file."""

    model_config = ConfigDict(extra="allow")  # Fields that a person adds are kept.

    tfbidaf_labels: Literal[1] = Field(description="The version of this format.")
    id: str
    question: str
    answers: list[Gold]
    is_impossible: bool
    title: str = Field(description="The passage's file, or empty.")
    context: str
    saved: datetime.datetime

    @classmethod
    def new(cls, question: str, context: str, span: tuple[int, int] | None, title: str) -> Self:
        """No `span` means that `context` holds no answer."""
        return cls(
            tfbidaf_labels=1,
            id=uuid.uuid4().hex,
            question=question,
            answers=[Gold(text=context[slice(*span)], answer_start=span[0])] if span else [],
            is_impossible=span is None,
            title=title,
            context=context,
            saved=datetime.datetime.now(datetime.UTC).replace(microsecond=0),
        )

    @model_validator(mode="after")
    def _agrees_with_itself(self) -> Self:
        if self.is_impossible == bool(self.answers):
            raise ValueError("is_impossible contradicts the answers")
        if not all(self.context.startswith(gold.text, gold.answer_start) for gold in self.answers):
            raise ValueError("an answer is not at its answer_start")
        return self


class LabelFile:
    """A change reads and replaces the file under a lock, so several servers can share one.

    Nothing is written before the first label.
    """

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() not in _SUFFIXES:
            raise LabelFileError(f"--labels must name a file that ends in .jsonl, not '{path}'.")
        self.name = str(path)
        self.path = path.resolve()
        self.read()

    def read(self) -> list[Label]:
        """Returns the labels, oldest first."""
        try:
            if self.path.stat().st_size > limits.DATA_FILE_BYTES or not self.path.is_file():
                raise self._unusable("is not a file of labels")
            lines = self.path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines()
        except FileNotFoundError:
            return []
        except OSError as error:
            raise self._unusable(f"cannot be read: {error.strerror}") from None
        return [self._parse(line, number) for number, line in enumerate(lines, 1) if line.strip()]

    def save(self, label: Label) -> Label | None:
        """Adds `label`. Returns the one that it replaces: that of the same question and passage."""
        with self._changing() as labels:
            pair = label.question, label.context
            same = [old for old in labels if (old.question, old.context) == pair]
            labels[:] = [*(old for old in labels if old not in same), label]
        return same[-1] if same else None

    def remove(self, label_id: str) -> Label | None:
        """Returns the label that is gone, if there was one."""
        with self._changing() as labels:
            at = next((at for at, label in enumerate(labels) if label.id == label_id), None)
            return None if at is None else labels.pop(at)

    @contextlib.contextmanager
    def _changing(self) -> Iterator[list[Label]]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with filelock.FileLock(self.path.with_name(f".{self.path.name}.lock"), _WAIT_SECONDS):
                before = self.read()
                yield (labels := list(before))
                if labels != before:
                    self._write(labels)
        except filelock.Timeout:
            raise LabelFileError(f"Another server is holding {self.name}. Try again.") from None
        except OSError as error:
            raise LabelFileError(
                f"{self.name} cannot be written: {os.strerror(error.errno or errno.EIO)}. Mend "
                "that and try again, or choose another --labels."
            ) from None

    def _write(self, labels: list[Label]) -> None:
        mode = _OWNER_ONLY
        if self.path.exists():
            self.path.open("ab").close()  # A read-only file could still be replaced.
            mode = stat.S_IMODE(self.path.stat().st_mode)
        partial = self.path.with_name(self.path.name + files.PARTIAL)
        partial.touch(_OWNER_ONLY)
        partial.chmod(mode)
        files.write_bytes(self.path, "".join(f"{x.model_dump_json()}\n" for x in labels).encode())

    def _parse(self, line: bytes, number: int) -> Label:
        try:
            return Label.model_validate_json(line)
        except ValidationError as error:
            fault = error.errors()[0]
        if fault["loc"] == ("tfbidaf_labels",) and fault["type"] != "missing":
            raise self._unusable("is from another version of tfbidaf")
        if fault["loc"] == ("tfbidaf_labels",) or (number == 1 and b"tfbidaf_labels" not in line):
            raise self._unusable(f"was not written by tfbidaf-serve (see line {number})")
        cause = ": ".join([*map(str, fault["loc"]), fault["msg"].removeprefix("Value error, ")])
        raise self._unusable(f"is damaged at line {number} ({cause})")

    def _unusable(self, cause: str) -> LabelFileError:
        return LabelFileError(
            f"{self.name} {cause}, and is left as it is. Mend it, or choose another --labels."
        )
