"""Reads CSV and TSV files as spreadsheets and pandas save them."""

import ast
import csv
import io
import itertools
import re
from collections.abc import Iterator
from typing import Any

from tfbidaf import limits
from tfbidaf.data.records import Record, field_name
from tfbidaf.errors import TfbidafError

_DELIMITERS = ",;\t|"
_HEADER_WITHIN_LINES = 50
_FIELDS = ("id", "title", "context", "question", "answers", "answer_start", "is_impossible")
_ARRAY = re.compile(r"array\((\[.*?\])(?:,\s*dtype=[^)]+)?\)", re.DOTALL)


def table_records(text: str, name: str) -> Iterator[tuple[Record, str]]:
    """Yields each row below the header, with a phrase that says where it is."""
    csv.field_size_limit(limits.DATA_FILE_BYTES)
    lines = io.StringIO(text, newline="")
    header_line, delimiter, header = _find_header(lines, name)
    columns = [field_name(cell) for cell in header]
    for field in _FIELDS:
        twins = [cell for cell in header if field_name(cell) == field]
        if len(twins) > 1:
            raise TfbidafError(f"{name}: the columns {twins} mean the same. Keep one of them.")
    spaced = all(cell.startswith(" ") for cell in header[1:])  # Typed as "a, b, c".
    rows = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=spaced)
    while True:
        where = f"{name}, line {header_line + rows.line_num + 1}"
        try:
            cells = next(rows, None)
        except csv.Error as error:
            raise TfbidafError(
                f"{where}: the quotes of this row do not match ({error}). "
                "Put the cell in quotes, and double each quote inside it."
            ) from None
        if cells is None:
            return
        if any(cell.strip() for cell in cells[len(columns) :]):
            raise TfbidafError(
                f"{where}: {len(cells)} cells under a header of {len(columns)}. "
                f"Put quotes around each cell that holds {delimiter!r}."
            )
        is_header = all(field_name(a) == b for a, b in zip(cells, columns, strict=False))
        filled = {column for column, cell in zip(columns, cells, strict=False) if cell.strip()}
        # A row with only a number, a title or a total is as empty as one with nothing.
        if filled & {"context", "question", "answers"} and not is_header:
            yield _record(columns, cells, where), where


def _find_header(lines: io.StringIO, name: str) -> tuple[int, str, list[str]]:
    for number, line in enumerate(itertools.islice(lines, _HEADER_WITHIN_LINES), 1):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter), [])
            if {"context", "question"} <= {field_name(cell) for cell in cells}:
                return number, delimiter, cells
    raise TfbidafError(
        f"{name} is not JSON, and none of its first {_HEADER_WITHIN_LINES} lines is a header with "
        "the columns 'context' and 'question'. Add one, such as: context,question,answer"
    )


def _record(columns: list[str], cells: list[str], where: str) -> Record:
    record: dict[str, Any] = dict(zip(columns, cells, strict=False))
    if "answers" in columns:
        record.setdefault("answers", "")  # Some programs leave out empty cells at a row's end.
    for field in ("answers", "answer_start"):
        cell = record.get(field, "").strip()
        is_literal = re.fullmatch(r"""\[\]|\[?\{['"].*|\[['"].*\]""", cell, re.DOTALL) or (
            field == "answer_start" and cell.startswith("[")
        )
        if is_literal and (cell == "[]" or cell not in record.get("context", "")):
            record[field] = _literal(cell, where)
    return record


def _literal(cell: str, where: str) -> Any:
    """Reads the lists and dicts that pandas prints into the cells of a Hugging Face data set."""
    try:
        return ast.literal_eval(_ARRAY.sub(r"\1", cell))
    except (ValueError, SyntaxError, TypeError, MemoryError):
        raise TfbidafError(f"{where}: cannot read the list in the cell {cell!r:.60}.") from None
