"""The kinds of field that several routes share."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from tfbidaf import limits


class Body(BaseModel):
    """A misspelt field is an error, and so is a number given as text."""

    model_config = ConfigDict(extra="forbid", strict=True)


def sendable(text: str) -> str:
    """Spells out the bytes of a file's name that are not UTF-8, which JSON cannot carry."""
    return text.encode(errors="backslashreplace").decode()


def _unicode(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise ValueError(f"Character {error.start:,} is half of a surrogate pair.") from None
    return text


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("It is empty.")
    return text


def _question(text: str) -> str:
    limits.check_question(text)
    return _not_blank(text)


def _context(text: str) -> str:
    limits.check_document(text)
    return _not_blank(text)


Sendable = Annotated[str, AfterValidator(sendable)]
Text = Annotated[str, AfterValidator(_unicode)]
Question = Annotated[Text, AfterValidator(_question)]
Context = Annotated[Text, AfterValidator(_context)]
TopK = Annotated[int, Field(ge=1, le=limits.TOP_K)]
