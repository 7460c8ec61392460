"""Our data, scoring and exports around a Keras model that the user builds and trains."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import keras
import numpy as np
import tensorflow as tf

from tfbidaf.answering.network import Member
from tfbidaf.answering.reader import Reader
from tfbidaf.config.loading import changed
from tfbidaf.config.schema import AugmentationConfig
from tfbidaf.data.examples import Example, Tally
from tfbidaf.data.sources import labelled_examples
from tfbidaf.errors import TfbidafError
from tfbidaf.export import own_graph
from tfbidaf.export.saved_model import signatures
from tfbidaf.storage import Name, files, models, onnx_export
from tfbidaf.storage.run_folder import RunFolder
from tfbidaf.text.word_table import WordDescriber
from tfbidaf.training.data.batch_plan import BatchPlan
from tfbidaf.training.data.corpus import encode
from tfbidaf.training.data.fit_batches import fit_dataset
from tfbidaf.training.data.preparation import Preparer
from tfbidaf.training.dev_scores import fitted_threshold
from tfbidaf.training.job import define_job
from tfbidaf.training.keras_network import KerasNetwork
from tfbidaf.vectors.vocabulary import Vocabulary

# Keras's losses cannot express a softmax that rivals share, nor a teacher's targets.
_PLAIN_LABELS = {
    "training.rival_share": 0,
    "training.teacher": None,
    "training.borrowed_questions": 0,
}


class Task:
    """Turns text into a model's inputs, and its outputs into answers. `tfbidaf.prepare` makes one.

    The model maps the dict of `inputs` to a dict with the logits `start` and `end`, each `[B, N]`.

    Attributes:
        words: The vocabulary, which `word_ids` index.
        vectors: A pretrained row for each of those words, or `None`.
        dev: The examples to score on, for `batches` and `tfbidaf.evaluate`.
        abstains: Whether the model must also give `no_answer`, `[B, 2]`: the log-odds that the
            passage has no start, and no end.
    """

    def __init__(
        self, config: Name, overrides: Mapping[str, object] | None, **sources: Name | None
    ) -> None:
        settings = {**(overrides or {}), **_PLAIN_LABELS}
        with tempfile.TemporaryDirectory() as no_run:
            job = define_job(config, **sources, out=no_run, overrides=settings)
            if job.config.model.embedding.contextual:
                raise TfbidafError(
                    f"{config} has contextual vectors, which only our own model can read. Choose "
                    "a config without them, or put your layer into one of its stages."
                )
            self._prepared = prepared = Preparer().prepare(job, RunFolder(job.out))
        self._config = prepared.config
        self.words = prepared.vocabulary.words
        self.vectors = prepared.vocabulary.vectors
        self.dev = prepared.data.dev
        self.abstains = self._config.model.output.abstains
        self._describer = WordDescriber(self.words, self._config.model.embedding.characters)

    def inputs(self) -> dict[str, keras.KerasTensor]:
        """Returns new symbolic inputs. A model need not use them all."""
        columns = {name: each.shape[1:] for name, each in self._describer.table([]).items()}
        shapes = {"context": (None,), "question": (None,), **columns}
        return {
            name: keras.Input(shape, dtype="int32", name=name) for name, shape in shapes.items()
        }

    def batches(self, data: Name | list[Example] | None = None) -> tf.data.Dataset:
        """Returns an epoch of the training data, or of `data`, in a new order at each pass.

        A batch is the inputs and a label for each output. If the task `abstains`, sample weights
        follow, which leave unanswerable questions out of the loss of `start` and `end`.
        """
        config, corpus = self._config, self._prepared.corpus
        if data is not None:
            config = config.model_copy(update={"augmentation": AugmentationConfig()})
            corpus = encode(labelled_examples(data), config.text, tally := Tally(), self.abstains)
            tally.report()
        table = self._describer.table(corpus.words)
        return fit_dataset(BatchPlan(corpus, config), table, self.abstains)

    def reader(self, model: keras.Model) -> Reader:
        """Returns a reader that runs `model` in Keras, and so follows any further training."""
        network = KerasNetwork(self._checked(model))
        reader = Reader([Member(network, self._describer, self._config.text, self.abstains)])
        if self.abstains:
            reader.threshold = fitted_threshold(
                reader, self._prepared.data, self._config.abstention
            )
        return reader

    def export(
        self, model: keras.Model, out: Name, format: Literal["savedmodel", "onnx"] = "savedmodel"
    ) -> None:
        """Does what `tfbidaf-export` does. `tfbidaf.load` and `--model` open the ONNX folder."""
        if format not in ("savedmodel", "onnx"):
            raise TfbidafError(f"`format` must be 'savedmodel' or 'onnx', not {format!r}.")
        with files.new_folder(Path(out)) as folder:
            model = self._checked(model)
            threshold = self.reader(model).threshold
            weights = {f"own_{number}": weight for number, weight in enumerate(model.weights)}
            stored = self._stored(folder, weights)
            if format == "savedmodel":
                signatures.export([stored], threshold, folder, [model])
            else:
                own_graph.write_graph(model, stored, weights)
                onnx_export.export([stored], threshold, folder)  # Around the graph.

    def _stored(self, folder: Path, weights: Mapping[str, keras.Variable]) -> models.StoredModel:
        """Any pretrained vectors that the model uses are among its weights."""
        table = {"vectors.source": None, "vectors.trainable_words": len(self.words)}
        config, vocabulary = changed(self._config, table), Vocabulary(self.words, None, 0)
        values = {name: np.asarray(weight, np.float32) for name, weight in weights.items()}
        return models.StoredModel(folder, config, vocabulary, values, is_own_model=True)

    def _checked(self, model: keras.Model) -> keras.Model:
        """Returns a functional model around it, with just the outputs that a reader uses."""
        inputs = self.inputs()
        taken = model.input if isinstance(model, keras.Function) else inputs
        if (
            not (isinstance(model, keras.Model) and isinstance(taken, dict))
            or not taken.keys() <= inputs.keys()
        ):
            raise TfbidafError(
                f"`model` must be a Keras model that takes a dict of {', '.join(inputs)}. "
                "Build it on the task's inputs()."
            )
        inputs = {name: inputs[name] for name in taken}
        outputs = model(inputs)
        wanted = ["start", "end", *["no_answer"] * self.abstains]
        given = outputs if isinstance(outputs, dict) else {}
        if wrong := [name for name in wanted if name not in given or given[name].ndim != 2]:
            shapes = keras.tree.map_structure(lambda each: str(each.shape), outputs)
            raise TfbidafError(
                f"`model` must return a dict with '{wrong[0]}' as logits of shape "
                f"[batch, {2 if wrong[0] == 'no_answer' else 'tokens'}], not {shapes}."
            )
        used = [name for name in (*wanted, "to_question", "to_context") if name in given]
        return keras.Model(inputs, {name: keras.ops.cast(given[name], "float32") for name in used})
