"""What a reader needs from a model."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, Self

from tfbidaf.config.schema import Config, TextConfig
from tfbidaf.text.slips import mend_slips
from tfbidaf.text.word_table import Arrays, WordDescriber
from tfbidaf.vectors.vocabulary import Vocabulary


class Network(Protocol):
    def __call__(self, inputs: Arrays) -> Arrays:
        """Maps a batch of `text.word_table` to the model's outputs. Any thread may call it."""


class Member(NamedTuple):
    """One model of a reader."""

    network: Network
    describer: WordDescriber
    text: TextConfig
    abstains: bool

    @classmethod
    def of(cls, network: Network, config: Config, vocabulary: Vocabulary) -> Self:
        characters = config.model.embedding.characters
        describer = WordDescriber(vocabulary.words, characters, vocabulary.pieces)
        return cls(network, describer, config.text, config.model.output.abstains)

    def reads(self, question: list[str], passages: Sequence[list[str]]) -> list[str]:
        """Returns the words that the model is given for those of the question."""
        if not self.text.mend_slips:
            return question
        return mend_slips(question, passages, self.describer.rank)
