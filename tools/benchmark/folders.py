"""Folders of documents to ask, and the test of whether a passage holds an answer."""

import csv
import dataclasses
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from tfbidaf.data.examples import Example

TYPED_QUESTIONS = Path(__file__).with_name("typed_questions.csv")


def write_folder(
    examples: Sequence[Example], folder: Path, characters: float = 1e18
) -> list[Example]:
    """Writes a text file for each article, until they hold so many `characters`.

    Returns the questions about those, each with its file's name as its title. A context without a
    title is a file of its own, whose name says nothing about it.
    """
    articles = defaultdict(list)
    for example in examples:
        articles[example.title or example.context].append(example)
    folder.mkdir(parents=True, exist_ok=True)
    written: list[Example] = []
    for number, own in enumerate(articles.values()):
        if characters <= 0:
            break
        name = re.sub(r"[^\w-]+", "_", own[0].title or f"{number:04}") + ".txt"
        text = "\n\n".join(dict.fromkeys(example.context for example in own))
        characters -= (folder / name).write_text(text, encoding="utf-8")
        written += (dataclasses.replace(example, title=name) for example in own)
    return written


def typed_questions() -> list[Example]:
    """Model-labelled. The `answers` are phrases of a right passage; some questions have none."""
    with TYPED_QUESTIONS.open(encoding="utf-8", newline="") as file:
        return [
            Example(question, "", question, tuple(filter(None, phrases.split("|"))), title=document)
            for question, document, phrases in list(csv.reader(file))[1:]
        ]


def holds(example: Example, file: str, passage: str) -> bool:
    """Whether it is from the question's file, and has the whole of a gold answer."""
    text, golds = " ".join(passage.split()), example.answers or ()
    return Path(file).name == example.title and any(" ".join(g.split()) in text for g in golds)
