"""Reads SQuAD's nested JSON, Hugging Face's flat JSON and JSON Lines, and MRQA's JSON Lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

from tfbidaf.data.records import Record, field_name
from tfbidaf.errors import TfbidafError

_CONTAINERS = ("data", "paragraphs", "qas")
_NOT_SPACE = re.compile(r"\S")


def json_records(text: str, name: str) -> Iterator[tuple[Record, str]]:
    """Yields each question's record, with a phrase that says where it is."""
    for line, value in json_values(text, name):
        if not (isinstance(value, dict) and value.keys() == {"header"}):  # MRQA's first line.
            yield from _walk(value, {}, f"{name}, line {line}")


def json_values(text: str, name: str) -> Iterator[tuple[int, Any]]:
    """Yields the one value of a JSON file, or each value of JSON Lines, with its first line."""
    decoder, line, start, end = json.JSONDecoder(strict=False), 1, 0, 0
    while match := _NOT_SPACE.search(text, end):
        line += text.count("\n", start, match.start())
        start = match.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except ValueError as error:
            raise TfbidafError(
                f"{name}, line {line}: the JSON that starts here is broken: {error}."
            ) from None
        yield line, value


def _walk(value: Any, inherited: Record, where: str) -> Iterator[tuple[Record, str]]:
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _walk(item, inherited, f"{where} [{index}]")
        return
    if not isinstance(value, dict):
        raise TfbidafError(f"{where}: expected an object with questions, not {value!r:.40}.")
    fields = {field_name(key): item for key, item in value.items()}
    if "answers" in value:  # It outranks an `answer` beside it.
        fields["answers"] = value["answers"]
    record = {**inherited, **fields}
    container = next((key for key in _CONTAINERS if key in fields), None)
    if container is None or "question" in fields:
        yield record, where
    else:
        shared: Record = {key: record[key] for key in ("title", "context") if key in record}
        yield from _walk(fields[container], shared, f"{where}, {container}")
