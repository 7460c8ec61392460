"""Has a teacher label the questions that lack a label, and give every question soft targets."""

import dataclasses
import random
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from tfbidaf.config.schema import Config
from tfbidaf.console import counted, log
from tfbidaf.data.examples import Example, Tally
from tfbidaf.errors import TfbidafError
from tfbidaf.training.data.corpus import Corpus, Targets, encode
from tfbidaf.training.data.lessons import lessons_of
from tfbidaf.training.data.splits import Data
from tfbidaf.training.teachers import Teacher

_CHARACTERS_PER_TOKEN = 8


def encode_taught(
    teacher: Teacher, data: Data, config: Config, tally: Tally
) -> tuple[list[Example], Corpus]:
    """Returns all the examples that the student trains on, and their corpus."""
    settings, abstains = config.training, config.model.output.abstains
    scored = {example.context for example in (*data.dev, *data.calibration)}
    unlabelled = [example for example in data.unlabelled if example.context not in scored]
    if abstains and settings.borrowed_questions:
        _require_abstaining(teacher, [*data.train, *unlabelled])
    unlabelled += _borrowed([*data.train, *unlabelled], settings.borrowed_questions)
    if unlabelled:
        log.info(f"The teacher alone labels {counted(len(unlabelled), 'more question')}.")
    lessons = lessons_of(teacher, [*data.train, *unlabelled])
    longest = config.text.answer_tokens * _CHARACTERS_PER_TOKEN
    guessed = zip(unlabelled, lessons[len(data.train) :], strict=True)
    examples = [*data.train, *(_labelled(*pair, longest, abstains) for pair in guessed)]
    corpus = encode(examples, config.text, tally, abstains)

    weights = np.where(np.arange(len(examples)) < len(data.train), settings.teacher_weight, 1)
    golds = np.array([bool(example.answers) for example in examples])
    has_opinion = abstains & ~np.isnan(lessons["answerable"])
    answerable = np.where(has_opinion, lessons["answerable"], golds)
    places = np.zeros(lessons["offsets"].shape, np.int32)
    for own, offsets, (begin, end) in zip(places, lessons["offsets"], corpus.passages, strict=True):
        for side in range(2):
            own[side] = begin + corpus.offsets[side, begin:end].searchsorted(offsets[side])
    shares = (values.astype(np.float32) for values in (lessons["shares"], answerable, weights))
    return examples, dataclasses.replace(corpus, targets=Targets(places, *shares))


def _borrowed(examples: Sequence[Example], share: float) -> list[Example]:
    """Asks questions of another passage: one of their own article, where it has several."""
    articles: dict[str, dict[str, None]] = defaultdict(dict)
    for example in examples:
        articles[example.title][example.context] = None
    everything = list({example.context: None for example in examples})
    choices = {title: list(own) if len(own) > 1 else everything for title, own in articles.items()}
    draw, borrowed = random.Random(0), []
    for example in draw.sample(examples, round(share * len(examples)) * (len(everything) > 1)):
        first, second = draw.sample(choices[example.title], 2)
        context = second if first == example.context else first
        borrowed.append(Example(f"{example.id}+", context, example.question, title=example.title))
    return borrowed


def _require_abstaining(teacher: Teacher, examples: Sequence[Example]) -> None:
    if np.isnan(lessons_of(teacher, examples[:8])["answerable"]).any():
        raise TfbidafError(
            "The teacher always answers, so borrowed questions would teach this model never to "
            "abstain. Set training.borrowed_questions to 0, or choose a teacher that abstains."
        )


def _labelled(example: Example, lesson: np.ndarray, longest: int, abstains: bool) -> Example:
    """The teacher's best span decides which window of the passage is trained on."""
    (starts, ends), shares = lesson["offsets"], np.outer(*lesson["shares"])
    lengths = ends - starts[:, None]
    shares *= (lengths > 0) & (lengths <= longest)
    if not shares.any() or (abstains and lesson["answerable"] < 0.5):
        return dataclasses.replace(example, answers=(), span=None, blank=False)
    first, last = np.unravel_index(shares.argmax(), shares.shape)
    span = int(starts[first]), int(ends[last])
    answers = (example.context[slice(*span)],)
    return dataclasses.replace(example, answers=answers, span=span, blank=False)
