"""The routes about one passage: Hugging Face's question-answering task, and attention weights."""

from typing import Any

import numpy as np
from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from tfbidaf import limits
from tfbidaf.answering.predictions import Query
from tfbidaf.answering.reader import Reader, declines
from tfbidaf.server.fields import Body, Context, Question, TopK
from tfbidaf.server.workers import Workers
from tfbidaf.text.tokenizer import tokenize

_EXAMPLE: dict[str, Any] = {"question": "Who keeps bees?", "context": "Mira keeps bees in Tolvan."}
_UNUSED = "Accepted, with no effect: the reader reads all of the text, in whole words."
_DECIMALS = 5


class Pair(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [_EXAMPLE]})

    question: Question
    context: Context


class Parameters(Body):
    top_k: TopK | None = Field(
        default=None, description="Above 1, the result is a list, best first."
    )
    handle_impossible_answer: bool | None = Field(
        default=None, description='Lets a reader that can abstain give the answer "", at 0, 0.'
    )
    max_answer_len: int | None = Field(
        default=None, ge=1, description="Answers of more tokens than this are passed over."
    )
    align_to_words: bool | None = Field(default=None, description=_UNUSED)
    doc_stride: int | None = Field(default=None, description=_UNUSED)
    max_question_len: int | None = Field(default=None, description=_UNUSED)
    max_seq_len: int | None = Field(default=None, description=_UNUSED)


class Task(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"inputs": _EXAMPLE}]})

    inputs: Pair
    parameters: Parameters | None = None


class Answer(BaseModel):
    answer: str = Field(description="`context[start:end]`.")
    score: float = Field(description="From 0 to 1.")
    start: int = Field(description="In code points.")
    end: int = Field(description="Exclusive.")


class Weights(BaseModel):
    question_tokens: list[str]
    context_spans: list[tuple[int, int]] = Field(description="Each token's start and end.")
    context_to_question: list[list[float]] = Field(
        description="For each token of the context, its weights on those of the question."
    )
    question_to_context: list[float] | None = Field(
        description="A weight for each token of the context, if the model has them."
    )


def routes(reader: Reader, workers: Workers) -> APIRouter:
    router = APIRouter()

    @router.post("/", include_in_schema=False)  # Where a client posts if given the bare address.
    @router.post("/answer")
    async def answer(task: Task) -> Answer | list[Answer]:
        """Answers from one passage, as Hugging Face's question-answering task does."""
        parameters = task.parameters or Parameters()
        answers = await workers.run(lambda: _answers(reader, task.inputs, parameters))
        return answers if (parameters.top_k or 1) > 1 else answers[0]

    @router.post("/attention")
    async def attention(pair: Pair) -> Weights:
        """Gives what the model attended to. Of a long passage, the window around its answer."""
        found = await workers.run(lambda: reader.attention(pair.question, pair.context))
        overall = found["question_to_context"]
        return Weights(
            question_tokens=found["question_tokens"],
            context_spans=found["context_spans"],
            context_to_question=_rounded(found["context_to_question"]),
            question_to_context=None if overall is None else _rounded(overall),
        )

    return router


def _answers(reader: Reader, pair: Pair, parameters: Parameters) -> list[Answer]:
    top_k, longest = parameters.top_k or 1, parameters.max_answer_len
    query = Query(pair.question, [pair.context])
    [(spans, no_answer, _)] = reader.predict([query], limits.TOP_K if longest else top_k)
    answers = [
        Answer(answer=pair.context[start:end], score=score, start=start, end=end)
        for _, start, end, score in spans
        if not longest or _tokens(pair.context[start:end]) <= longest
    ]
    abstains = parameters.handle_impossible_answer and declines(no_answer, reader.threshold)
    if abstains or not answers:
        answers.insert(0, Answer(answer="", score=no_answer, start=0, end=0))
    return answers[:top_k]


def _tokens(text: str) -> int:
    tokens = tokenize(text)
    return int((tokens.ends > tokens.starts).sum())  # An added full stop has no width.


def _rounded(weights: np.ndarray) -> list:
    return weights.astype(float).round(_DECIMALS).tolist()
