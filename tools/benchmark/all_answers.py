"""Gathers a reader's answer to every question, and can keep them so that a rerun resumes."""

import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from tfbidaf.console import progress
from tfbidaf.data.examples import Example, digest

_CHUNK = 64

Answer = TypeVar("Answer")  # Anything that JSON can hold.


def kept_file(folder: Path, examples: Sequence[Example]) -> Path:
    texts = [text for example in examples for text in (example.question, example.context)]
    return folder / f"answers-{digest(texts)[:16]}.jsonl"


def answer_all(
    name: str,
    answer: Callable[[Sequence[Example]], list[Answer]],
    examples: Sequence[Example],
    kept: Path | None = None,
) -> list[Answer]:
    """Calls `answer` for the questions that the file `kept` lacks. It has an answer a line."""
    lines = kept.read_text().splitlines() if kept and kept.exists() else []
    answers = [json.loads(line) for line in lines]
    with progress(name, total=len(examples), initial=len(answers), unit="question") as bar:
        for at in range(len(answers), len(examples), _CHUNK):
            answers += answer(examples[at : at + _CHUNK])
            if kept:
                _write(kept, answers)
            bar.update(len(answers) - at)
    return answers


def _write(path: Path, answers: Sequence[object]) -> None:
    """Replaces the file at once, so that neither a kill nor a second run can spoil it."""
    draft = path.with_suffix(f".{os.getpid()}")
    draft.write_text("".join(f"{json.dumps(text)}\n" for text in answers))
    draft.replace(path)
