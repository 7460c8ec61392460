"""Reads examples from whatever a user names: a file, a tfds split or the shipped sample."""

import dataclasses
import os
import re
from collections.abc import Iterator
from pathlib import Path

from tfbidaf.data import squad_tfds
from tfbidaf.data.examples import Example, Tally, require_labels
from tfbidaf.data.fields import Record
from tfbidaf.data.files import decode, read_bytes
from tfbidaf.data.json_layouts import json_records, too_deep
from tfbidaf.data.records import to_example
from tfbidaf.data.tables import table_records
from tfbidaf.errors import TfbidafError

_SAMPLE = Path(__file__).with_name("sample.jsonl")


def read_examples(
    source: str | os.PathLike[str],
    tally: Tally | None = None,
    argument: str = "data",
    *,
    needs_context: bool = True,
) -> list[Example]:
    """Returns every question of `source`. `argument` is the one to name if a download fails.

    Without `needs_context`, a file may hold questions alone, and each then has the context "".
    """
    source, tally = os.fspath(source), tally or Tally()
    examples: list[Example] = []
    passages: dict[str, str] = {}  # Flat layouts repeat a passage for each of its questions.
    try:
        for number, (record, where) in enumerate(_records(source, argument, needs_context), 1):
            example = to_example(record, where, number, tally, needs_context)
            context = passages.setdefault(example.context, example.context)
            examples.append(dataclasses.replace(example, context=context))
    except RecursionError:
        raise too_deep(source) from None
    if not examples:
        raise TfbidafError(f"{source} holds no questions.")
    return examples


def labelled_examples(data: str | os.PathLike[str] | list[Example]) -> list[Example]:
    """Takes a source, or examples that have been read."""
    if isinstance(data, str | os.PathLike):
        require_labels(examples := read_examples(data), os.fspath(data))
        return examples
    if not (isinstance(data, list) and data and all(isinstance(each, Example) for each in data)):
        raise TfbidafError(f"`data` must name a data source, or be a task's dev, not {data!r:.60}.")
    return data


def _records(source: str, argument: str, needs_context: bool) -> Iterator[tuple[Record, str]]:
    if squad_tfds.NAME.fullmatch(source):
        return squad_tfds.tfds_records(source, argument)
    path = _SAMPLE if source == "sample" else Path(source).expanduser()
    content = read_bytes(path)
    # The libraries of the binary formats are slow to import, and may not be installed.
    if content.startswith(b"PK\x03\x04"):
        from tfbidaf.data.workbooks import workbook_records

        return workbook_records(content, source, needs_context)
    if content.startswith(b"PAR1"):
        from tfbidaf.data.parquet import parquet_records

        return parquet_records(content, source)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise TfbidafError(
            f"{source} is an old Office file, such as .xls, or has a password. "
            "Save it as .xlsx with no password, or as CSV."
        )
    text = decode(content, source)
    if not text or text.isspace():
        raise TfbidafError(f"{source} is empty.")
    is_table = {".csv", ".tsv"} & {suffix.lower() for suffix in path.suffixes}
    if not is_table and re.match(r"\s*[\[{]", text):
        return json_records(text, source)
    return table_records(text, source, needs_context)
