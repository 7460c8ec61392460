"""The routes that save, list and remove labels."""

from typing import Self

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, ConfigDict, Field, model_validator

from tfbidaf.server.fields import Body, Context, Question, Text
from tfbidaf.server.label_file import Label, LabelFile


class Span(Body):
    start: int = Field(ge=0, description="In code points.")
    end: int = Field(ge=0, description="Exclusive.")


class NewLabel(Body):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "question": "Who keeps bees?",
                    "context": "Mira keeps bees.",
                    "span": {"start": 0, "end": 4},
                }
            ]
        }
    )

    question: Question
    context: Context
    span: Span | None = Field(description="Where the answer is. Null says that there is none.")
    title: Text = Field("", description="The passage's file.")

    @model_validator(mode="after")
    def _holds_text(self) -> Self:
        if (span := self.span) and not (
            span.end <= len(self.context) and self.context[span.start : span.end].strip()
        ):
            raise ValueError(
                f"`span` must cover some text within the context's {len(self.context):,} code "
                f"points, and {span.start} to {span.end} does not."
            )
        return self


class Saved(BaseModel):
    label: Label
    replaced: Label | None = Field(description="The earlier label of this question and passage.")


def routes(labels: LabelFile) -> APIRouter:
    router = APIRouter(prefix="/labels")

    @router.get("")
    def list_labels() -> list[Label]:
        """Gives every label, oldest first."""
        return labels.read()

    @router.post("")
    def save_label(new: NewLabel) -> Saved:
        """Writes a label to the file, in place of any for the same question and passage."""
        span = (new.span.start, new.span.end) if new.span else None
        label = Label.new(new.question, new.context, span, new.title)
        return Saved(label=label, replaced=labels.save(label))

    @router.delete("/{id}")
    def remove_label(id: str) -> Label:
        """Takes a label out of the file, and gives it back."""
        if removed := labels.remove(id):
            return removed
        raise HTTPException(404, "That label is no longer in the file.")

    return router
