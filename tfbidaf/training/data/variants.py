"""Appends to a corpus the other forms of its text that augmentation chooses among."""

import dataclasses
import random
from collections.abc import Sequence

import numpy as np

from tfbidaf.config.schema import Config
from tfbidaf.data.examples import Example
from tfbidaf.data.typed import keywords, typed
from tfbidaf.text.patterns import SENTENCE_ENDS
from tfbidaf.text.spelling import usual_case
from tfbidaf.text.tokenizer import tokenize
from tfbidaf.text.word_table import number
from tfbidaf.training.data.corpus import Corpus

_KEYWORD_SHARE = 0.25  # Of the typed questions.


def add_variants(corpus: Corpus, examples: Sequence[Example], config: Config) -> Corpus:
    if config.augmentation.typed_questions:
        corpus = _add_typed_questions(corpus, examples, config.text.question_tokens)
    return _add_capitals(corpus) if config.augmentation.capitals else corpus


def _add_typed_questions(corpus: Corpus, examples: Sequence[Example], longest: int) -> Corpus:
    draw, numbers, questions = random.Random(0), _numbers(corpus), []
    for at in corpus.rows["example"]:
        question = typed(clean := examples[at].question, draw)
        if draw.random() < _KEYWORD_SHARE:
            question = keywords(question)
        words = tokenize(question).words or tokenize(clean).words
        questions.append(number(numbers, words[:longest]))
    lengths = np.array([*map(len, questions)])
    places = len(corpus.tokens) + lengths.cumsum() - lengths
    return dataclasses.replace(
        corpus,
        words=list(numbers),
        tokens=np.concatenate([corpus.tokens, *questions], dtype=np.int32),
        typed=np.stack([places, lengths], axis=1),
    )


def _add_capitals(corpus: Corpus) -> Corpus:
    """The tokenizer guesses the case of such text, so the copy holds its guesses."""
    numbers, tokens = _numbers(corpus), corpus.tokens[: corpus.passage_tokens]
    inner, opening = (
        np.array([0, *number(numbers, (usual_case(word.upper(), opens) for word in corpus.words))])
        for opens in (False, True)
    )
    is_stop = np.isin(["", *corpus.words], list(SENTENCE_ENDS))[tokens]
    guessed = np.where(np.r_[True, is_stop[:-1]], opening[tokens], inner[tokens])
    return dataclasses.replace(
        corpus,
        words=list(numbers),
        tokens=np.concatenate([corpus.tokens, guessed], dtype=np.int32),
        capitals=len(corpus.tokens),
    )


def _numbers(corpus: Corpus) -> dict[str, int]:
    return {word: at for at, word in enumerate(corpus.words, 1)}
