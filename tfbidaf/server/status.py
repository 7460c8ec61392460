"""The route that says what is served."""

import shlex
from collections.abc import Sequence

from fastapi import APIRouter
from pydantic import BaseModel, Field

from tfbidaf.collection.collection import LIKELY
from tfbidaf.server.fields import Sendable
from tfbidaf.server.label_file import LabelFile
from tfbidaf.server.served_collection import ServedCollection


class CollectionStatus(BaseModel):
    files: int = Field(description="How many are searched.")
    skipped: dict[Sendable, Sendable] = Field(description="The others, each with the reason.")
    likely: float = Field(description="Under this score, a passage is only the nearest there is.")


class LabelStatus(BaseModel):
    file: Sendable
    command: Sendable = Field(description="One that trains a reader on it.")


class Status(BaseModel):
    model: Sendable
    collection: CollectionStatus | None
    labels: LabelStatus


def routes(
    models: Sequence[str], collection: ServedCollection | None, labels: LabelFile
) -> APIRouter:
    router = APIRouter()
    flags = ["--config", "finetune.yaml", "--from", models[0], "--train", labels.name]
    command = shlex.join(["tfbidaf-train", *flags])

    @router.get("/status")
    def status() -> Status:
        """Names the model, the collection's size and the labels file."""
        return Status(
            model=" + ".join(models),
            collection=None if collection is None else _described(collection),
            labels=LabelStatus(file=labels.name, command=command),
        )

    return router


def _described(collection: ServedCollection) -> CollectionStatus:
    files, skipped = len(collection.files()), collection.skipped()
    return CollectionStatus(files=files, skipped=skipped, likely=LIKELY)
