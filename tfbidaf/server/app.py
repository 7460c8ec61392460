"""Puts the routes together."""

import importlib.metadata
from collections.abc import Sequence

from fastapi import FastAPI

from tfbidaf.answering.reader import Reader
from tfbidaf.collection.collection import Collection
from tfbidaf.server import asking, labelling, pages, reading, status
from tfbidaf.server.errors import Failure, explain_failures
from tfbidaf.server.label_file import LabelFile
from tfbidaf.server.served_collection import ServedCollection
from tfbidaf.server.workers import Workers


def create_app(
    reader: Reader, models: Sequence[str], collection: Collection | None, labels: LabelFile
) -> FastAPI:
    """`models` are the names that `reader` was loaded by. A `Listener` guards and runs the app."""
    app = FastAPI(
        title="tfbidaf",
        version=importlib.metadata.version("tfbidaf"),
        docs_url=None,  # FastAPI's own two pages load their scripts from the internet.
        redoc_url=None,
        responses={"4XX": {"model": Failure}},
        telemetry={"auto_configure": False},  # No variable of the environment exports requests.
    )
    explain_failures(app)
    served = None if collection is None else ServedCollection(collection)
    workers = Workers()
    app.include_router(asking.routes(served, workers))
    app.include_router(reading.routes(reader, workers))
    app.include_router(labelling.routes(labels))
    app.include_router(status.routes(models, served, labels))
    app.include_router(pages.routes())
    return app
