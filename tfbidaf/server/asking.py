"""The routes that search the collection. None opens a file that a request names."""

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, ConfigDict, Field

from tfbidaf.server.fields import Body, Question, Sendable, Text, TopK
from tfbidaf.server.served_collection import ServedCollection
from tfbidaf.server.workers import Workers

_FURTHER = 10_000  # Characters: more than any passage has.


class Search(Body):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"question": "how long is the notice period", "top_k": 3}]}
    )

    question: Question
    top_k: TopK = 3


class Result(BaseModel):
    passage: str
    answer: str = Field(description="`passage[start:end]`.")
    start: int = Field(description="In code points.")
    end: int = Field(description="Exclusive.")
    score: float = Field(description="The chance that the passage holds the answer.")
    file: Sendable
    page: int | None
    line: int | None
    heading: str | None


class Place(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"file": "", "passage": ""}]})

    file: Text = Field(description="As in a result of `/ask`.")
    passage: Text = Field(description="The same.")
    radius: int = Field(2_000, ge=0, description="Characters to give on each side, at least.")


class Surroundings(BaseModel):
    text: str
    start: int = Field(description="`text[start:end]` is the passage.")
    end: int
    more_before: bool = Field(description="Whether the document has text before `text`.")
    more_after: bool


def routes(collection: ServedCollection | None, workers: Workers) -> APIRouter:
    router = APIRouter()

    def served() -> ServedCollection:
        if collection is None:
            raise HTTPException(
                409, "This server has no documents. Start it with a file or a folder to search."
            )
        return collection

    @router.post("/ask")
    async def ask(search: Search) -> list[Result]:
        """Gives the collection's best passages, best first, each with its answer marked."""
        found = await workers.run(lambda: served().ask(search.question, search.top_k))
        return [Result(**result) for result in found]

    @router.post("/document")
    def document(place: Place) -> Surroundings:
        """Gives the text around a passage, from the index."""
        (text, start, end), (wider, wider_start, wider_end) = (
            served().surroundings(place.file, place.passage, place.radius + more)
            for more in (0, _FURTHER)
        )
        return Surroundings(
            text=text,
            start=start,
            end=end,
            more_before=wider_start > start,
            more_after=len(wider) - wider_end > len(text) - end,
        )

    return router
