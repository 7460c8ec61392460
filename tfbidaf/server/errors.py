"""Turns every failure into `{"error": message}`, the form that Hugging Face's client shows."""

from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from tfbidaf.errors import TfbidafError
from tfbidaf.server.fields import sendable
from tfbidaf.server.label_file import LabelFileError

_SHOWN_FAULTS = 5


class Failure(BaseModel):
    error: str = Field(description="The cause, and the fix.")


def failure(status: int, message: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"error": sendable(message)}, status, headers)


def explain_failures(app: FastAPI) -> None:
    for kind in (HTTPException, RequestValidationError, TfbidafError, Exception):
        app.add_exception_handler(kind, _respond)


async def _respond(request: Request, error: Exception) -> JSONResponse:
    match error:
        case HTTPException():
            return failure(error.status_code, error.detail, error.headers)
        case RequestValidationError():
            return failure(422, " ".join(map(_fault, error.errors()[:_SHOWN_FAULTS])))
        case LabelFileError():
            return failure(409, str(error))
        case TfbidafError():
            return failure(422, str(error))
    return failure(500, "The server failed. Its terminal shows the cause.")


def _fault(fault: Mapping[str, Any]) -> str:
    if fault["type"] == "json_invalid":
        return f"The body is not JSON: {fault['ctx']['error']}, at character {fault['loc'][1]}."
    field, cause = ".".join(map(str, fault["loc"][1:])), fault["msg"].removeprefix("Value error, ")
    if field:
        return f"`{field:.80}`: {cause.rstrip('.')}."
    if fault["type"] == "value_error":
        return cause
    return "The body must be a JSON object, sent with Content-Type: application/json."
