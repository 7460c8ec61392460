"""Turns one question's record, in any of the spellings in use, into an `Example`."""

import functools
import numbers
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from tfbidaf import limits
from tfbidaf.data.examples import Example, Tally
from tfbidaf.data.offsets import locate
from tfbidaf.errors import TfbidafError

Record = Mapping[str, Any]
Label = tuple[str, int | None]  # An answer's text and stated offset.

_ALIASES = {
    "qid": "id",
    "question_id": "id",
    "passage": "context",
    "answer": "answers",
    "answer_text": "answers",
    "answers_text": "answers",
    "answers_answer_start": "answer_start",
}
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": False}
_WHOLE_NUMBER = re.compile(r"(-?\d{1,12})(?:[.,]00?)?")  # Not "1.000", which may mean a thousand.
_SCIENTIFIC = re.compile(r"\d(\.\d+)?e\+?0?\d", re.IGNORECASE)
_NO_ANSWER = "CANNOTANSWER"  # QuAC's marker, which it appends to every passage.


@functools.lru_cache(maxsize=256)
def field_name(key: str) -> str:
    """Maps `Answer Text`, `answerText` and `answer_text` to one name."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", key))
    name = "_".join(words).lower()
    return _ALIASES.get(name, name)


def to_example(record: Record, where: str, number: int, tally: Tally) -> Example:
    """`where` names the record in errors, and `number` gives it an id if it has none."""
    example_id = f"question-{number}"
    try:
        if given := _text(record.get("id"), "id").strip():
            example_id, where = given, f"{where}, id '{given}'"
        for name in ("context", "question"):
            if name not in record:
                raise TfbidafError(f"there is no '{name}' field.")
        context, question = (
            _text(record["context"], "context"),
            _text(record["question"], "question"),
        )
        limits.check_document(context, "the context")
        limits.check_question(question, "the question")
        answers, labels = _answers(record)
        title = _text(record.get("title"), "title").strip()
    except TfbidafError as error:
        raise TfbidafError(f"{where}: {error}") from None
    for text, start in labels:
        span, repair = locate(context, text, start)
        if span:
            if repair:
                tally.add(f"repaired: {repair}", example_id)
            return Example(example_id, context, question, answers, span, title)
    return Example(example_id, context, question, answers, None, title)


def _answers(record: Record) -> tuple[tuple[str, ...] | None, list[Label]]:
    """Returns the gold texts, and the labels to look for in the passage."""
    if _flag(record.get("is_impossible")):
        return (), []
    if "answers" not in record:
        return None, []
    stated = _labels(record["answers"], record.get("answer_start"))
    labels = [(text, start) for text, start in stated if text.strip() not in ("", _NO_ANSWER)]
    return tuple(text for text, _ in labels), _detected(record) + labels


def _labels(answers: Any, starts: Any) -> list[Label]:
    if isinstance(answers, Mapping):
        fields = {field_name(key): value for key, value in answers.items()}
        if "text" not in fields:
            raise TfbidafError("an answer has no 'text' field.")
        return _labels(fields["text"], fields.get("answer_start"))
    if isinstance(answers, list | np.ndarray):
        starts = list(starts) if isinstance(starts, list | np.ndarray) else [starts]
        starts += [None] * len(answers)
        return [label for pair in zip(answers, starts, strict=False) for label in _labels(*pair)]
    if isinstance(starts, list):
        return _labels([answers], starts)
    return [(_text(answers, "answer"), _offset(starts))]


def _detected(record: Record) -> list[Label]:
    """MRQA's occurrences of the answers, with their offsets."""
    try:
        return [
            (found["text"], _offset(span[0]))
            for found in record.get("detected_answers") or []
            for span in found["char_spans"][:1]
            if found["text"].strip()
        ]
    except (TypeError, LookupError, AttributeError):
        raise TfbidafError("each of 'detected_answers' needs 'text' and 'char_spans'.") from None


def _text(value: Any, name: str) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode()
    if value is None or (isinstance(value, float) and np.isnan(value)):
        return ""
    if isinstance(value, numbers.Real):
        return str(value).removesuffix(".0")
    raise TfbidafError(f"the {name} must be text, not {value!r:.40}.")


def _offset(value: Any) -> int | None:
    text = _text(value, "answer_start").strip()
    if text.lower() in ("", "nan", "na", "n/a", "#n/a", "null", "none"):
        return None
    if match := _WHOLE_NUMBER.fullmatch(text):
        return int(match[1])
    if _SCIENTIFIC.fullmatch(text):  # A spreadsheet may have rounded it, which `locate` repairs.
        return round(float(text))
    raise TfbidafError(f"answer_start must be a plain whole number or empty, not {text!r:.40}.")


def _flag(value: Any) -> bool:
    text = "" if value is None else str(value).strip().lower().removesuffix(".0")
    if text not in _FLAGS:
        raise TfbidafError(f"is_impossible must be true or false, not {value!r:.40}.")
    return _FLAGS[text]
