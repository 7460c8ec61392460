"""What the stages share while a model is built: its inputs, masks and standard parts."""

import copy
import itertools
from collections.abc import Callable
from typing import NamedTuple

import keras
from keras import layers, ops

from tfbidaf.config.code import require_code
from tfbidaf.config.schema import Config, Stage
from tfbidaf.layers.common import Tensor
from tfbidaf.layers.dropout import Dropout
from tfbidaf.layers.recurrence.bidirectional import BiGRU, BiLSTM
from tfbidaf.model.own_layers import OwnLayer, run_file


class Pair(NamedTuple):
    context: Tensor
    question: Tensor


class Parts:
    """Makes the inputs, and layers that follow the config.

    Attributes:
        rows: Each token's row of the word table. A no-answer token comes first, with the row of
            padding, so that it has no vector and no characters.
        masks: True at real tokens, that one included.
        lead: How many positions come before the text: 1 with a no-answer token, else 0.
        passage_mask: The context's mask without them.
        prefix: Goes before the names of the layers after the attention.
    """

    def __init__(self, config: Config) -> None:
        self.config = config.model
        self.text = config.text
        self.vector_size = config.vectors.size
        self.prefix = ""
        self.inputs: dict[str, Tensor] = {}
        self._code = run_file(require_code(config)) if self.config.own_layers else None
        self._dropouts = itertools.count(1)
        self.rows = Pair(self.input("context", None), self.input("question", None))
        self.masks = Pair(*(ops.not_equal(rows, 0) for rows in self.rows))
        self.passage_mask = self.masks.context
        self.lead = int(self.config.output.no_answer == "token")
        if self.lead:
            before = [[0, 0], [1, 0]]
            self.masks = Pair(*(ops.pad(rows, before, constant_values=1) > 0 for rows in self.rows))
            self.rows = Pair(*(ops.pad(rows, before) for rows in self.rows))

    def branch(self, prefix: str = "", context_mask: Tensor = None) -> "Parts":
        """Returns the parts for layers with weights of their own, or for another sequence."""
        other = copy.copy(self)
        other.prefix = prefix
        if context_mask is not None:
            other.masks = Pair(context_mask, self.masks.question)
        return other

    def input(self, name: str, *shape: int | None, dtype: str = "int32") -> Tensor:
        if name not in self.inputs:
            self.inputs[name] = keras.Input(shape, dtype=dtype, name=name)
        return self.inputs[name]

    def own_layer(self, stage: Stage, name: str) -> OwnLayer:
        assert self._code
        return OwnLayer(self._code, stage, self.config.hidden_size, self.prefix + name)

    def recurrent_layer(
        self, name: str, stage: Stage | None = None
    ) -> Callable[[Tensor, Tensor], Tensor]:
        """Or the user's layer in its place, if `stage` has one."""
        if stage and stage.layer:
            return self.own_layer(stage, name).read
        kind = BiGRU if self.config.recurrence == "gru" else BiLSTM
        return kind(self.config.hidden_size, name=self.prefix + name)

    def recur(self, states: Tensor, name: str, stage: Stage | None = None) -> Tensor:
        return self.dropout(self.recurrent_layer(name, stage)(states, self.masks.context))

    def narrow(self, states: Tensor, name: str) -> Tensor:
        return layers.Dense(2 * self.config.hidden_size, name=self.prefix + name)(states)

    def norm(self, name: str) -> Callable[[Tensor], Tensor]:
        if not self.config.attention.layer_norm:
            return lambda states: states
        half = keras.initializers.Constant(0.5)  # Keeps the first dot products small.
        return layers.LayerNormalization(
            epsilon=1e-5, gamma_initializer=half, name=self.prefix + name
        )

    def dropout(self, states: Tensor, site: str | None = None) -> Tensor:
        """With a `site`, only if `dropout_at` lists it."""
        if not self.config.dropout or (site and site not in self.config.dropout_at):
            return states
        shape = (None, 1, None) if self.config.dropout_mask == "per_sequence" else None
        return Dropout(self.config.dropout, shape, name=f"dropout_{next(self._dropouts)}")(states)
