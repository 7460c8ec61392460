"""Gives answers a decoy: a copy of their sentence that is about something else."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from tfbidaf.data.examples import Example
from tfbidaf.documents.excerpts import sentence_span

_WORD = re.compile(r"\w{4,}")
_ASKING = re.compile(r"\b(?:who|when|where|why|how \w+)\b")
_LONGEST_SENTENCE = 300  # Characters.
_SWAPPED_WORDS = 2  # At most.
# Readers favour a passage's first word. So an answer that opens its sentence gets a decoy this
# many times as often, and its passage then begins with the two sentences.
_OPENING_WEIGHT = 10


def add_decoys(examples: Sequence[Example], share: float) -> list[Example]:
    """Changes about `share` of the answerable examples, where their sentence allows it.

    Those come last, shuffled and without a title. Beside their passage's other copies, they would
    bring an unmarked answer into a surrounded or rival window.
    """
    if not share:
        return list(examples)
    maker, plain, changed = _Maker(examples), [], []
    for example in examples:
        if made := maker.with_decoy(example, share):
            changed.append(made)
        else:
            plain.append(example)
    maker.draw.shuffle(changed)
    return plain + changed


class _Maker:
    def __init__(self, examples: Sequence[Example]) -> None:
        self.draw = random.Random(0)
        self._counts = Counter(w for example in examples for w in _WORD.findall(example.question))
        self._words: dict[object, list[str]] = defaultdict(list)
        self._answers: dict[object, list[str]] = defaultdict(list)
        for word in self._counts:
            self._words[_word_kind(word)].append(word)
        for example in examples:
            if example.span:
                answer = example.context[slice(*example.span)]
                self._answers[_answer_kind(example.question, answer)].append(answer)

    def with_decoy(self, example: Example, share: float) -> Example | None:
        """Half of the questions ask about the copy, or its odd wording would give it away."""
        if not example.span:
            return None
        text, (start, stop) = example.context, example.span
        begin, end = sentence_span(text, start, stop)
        end = stop + len(text[stop:end].rstrip())
        opens = begin == start
        if self.draw.random() >= share * (_OPENING_WEIGHT if opens else 1):
            return None
        lead = "" if opens else text[:begin]
        real = text[begin:start], text[start:stop], text[stop:end]
        swaps = self._swaps(example.question, f"{real[0]} {real[2]}")
        other = self.draw.choice(self._answers[_answer_kind(example.question, real[1])])
        if not swaps or other in text or end - begin > _LONGEST_SENTENCE:
            return None
        copy = _swapped(real[0], swaps), other, _swapped(real[2], swaps)
        question, asked, decoy = example.question, real, copy
        if self.draw.random() < 0.5:
            question, asked, decoy = _swapped(question, swaps), copy, real
        if self.draw.random() < 0.5:
            before, after = f"{lead}{''.join(decoy)} {asked[0]}", asked[2] + text[end:]
        else:
            before, after = lead + asked[0], f"{asked[2]} {''.join(decoy)}{text[end:]}"
        span = len(before), len(before) + len(asked[1])
        return Example(example.id, before + asked[1] + after, question, (asked[1],), span)

    def _swaps(self, question: str, sentence: str) -> dict[str, str]:
        """Finds stand-ins for the rarest words that the two share, and leaves at least one."""
        shared = set(_WORD.findall(question)) & set(_WORD.findall(sentence))
        rarest = sorted(shared, key=lambda word: (self._counts[word], word))[:-1]
        chosen = rarest[: self.draw.randint(1, _SWAPPED_WORDS)]
        swaps = {word: self.draw.choice(self._words[_word_kind(word)]) for word in chosen}
        return {old: new for old, new in swaps.items() if new not in f"{question} {sentence}"}


def _word_kind(word: str) -> object:
    """The ending stands in for the part of speech."""
    return "number" if word.isdigit() else (word[0].isupper(), word[-2:])


def _answer_kind(question: str, answer: str) -> object:
    asking = _ASKING.search(question.lower())
    return asking and asking[0], answer[:1].isupper(), answer[:1].isdigit(), answer.count(" ")


def _swapped(text: str, swaps: dict[str, str]) -> str:
    return _WORD.sub(lambda word: swaps.get(word[0], word[0]), text)
