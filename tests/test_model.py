import json
import os

import keras
import numpy as np
import pytest
from support import randomise, run_python

from tfbidaf.answering.network import build_graph
from tfbidaf.answering.reader import Reader
from tfbidaf.config.loading import load_config
from tfbidaf.data.vocabulary import RESERVED, Vocabulary

WORDS = [*RESERVED, "mira", "keeps", "bees", "who", "pad"]
VOCABULARY = Vocabulary(WORDS, np.random.default_rng(0).normal(size=(7, 6)).astype("float32"), 4)
VARIANTS = {
    "best": ("best.yaml", {}),
    "fast": ("fast.yaml", {}),
    "pointer": ("best.yaml", {"model.output.kind": "answer_pointer", "model.modeling.layers": 0}),
}


@pytest.fixture(scope="module", params=VARIANTS)
def built(request):
    name, overrides = VARIANTS[request.param]
    graph, model = build_graph(load_config(name, {"model.hidden_size": 4, **overrides}), VOCABULARY)
    randomise(model, 0.2)
    return Reader(graph.search), model


def test_padding_and_company_change_nothing(built):
    read, _ = built
    questions, contexts = ["Who?", "Who?", "pad " * 40], ["Mira keeps bees.", "X", "pad " * 300]
    together = read([*questions, "Who?"], [*contexts, "abcdefghij" * 3], top_k=5)
    for question, context, beside in zip(questions[:2], contexts, together, strict=False):
        alone = read(question, context, top_k=5)
        assert beside == [{**a, "score": pytest.approx(a["score"], abs=1e-5)} for a in alone]


def test_a_word_that_training_never_saw_keeps_its_vector(built):
    read, model = built
    before = read("Who?", "Mira keeps pad")["score"]
    table = model.get_layer("frozen_vectors").table
    table.assign(VOCABULARY.vectors * (np.array(WORDS) != "pad")[:, None])
    assert read("Who?", "Mira keeps pad")["score"] != before


def test_the_model_round_trips_through_keras(built, tmp_path):
    _, model = built
    paths = [weight.path for weight in model.weights]
    assert len(set(paths)) == len(paths)
    model.save(tmp_path / "model.keras")
    restored = keras.saving.load_model(tmp_path / "model.keras")
    for found, wanted in zip(restored.get_weights(), model.get_weights(), strict=True):
        np.testing.assert_array_equal(found, wanted)


def test_the_model_learns_on_the_jax_backend_without_tensorflow():
    code = """
import json, sys
sys.modules["tensorflow"] = None
import jax, numpy as np
from tfbidaf.config.loading import load_config
from tfbidaf.data.vocabulary import Vocabulary
from tfbidaf.model import build_model
from tfbidaf.training.loss import span_loss

draw = np.random.default_rng(0)
config = load_config("fast.yaml", {"model.hidden_size": 4, "model.dropout": 0})
model = build_model(config, Vocabulary(list("abcde"), draw.normal(size=(5, 6)), 3))
inputs = {name: draw.integers(1, 5, [6, *(n or 7 for n in x.shape[1:])]) for name, x in model.input.items()}
labels = {"first": np.arange(6), "last": np.arange(6), "group": np.arange(6), "weight": 1 / 6}
frozen = [v.value for v in model.non_trainable_variables]
step = jax.jit(jax.value_and_grad(lambda w: span_loss(model.stateless_call(w, frozen, inputs)[0], labels)))
weights = [v.value for v in model.trainable_variables]
before, gradients = step(weights)
after, _ = step([w - 0.01 * g for w, g in zip(weights, gradients)])
print(json.dumps([float(before), float(after)]))
"""  # noqa: E501
    before, after = json.loads(run_python(code, env={**os.environ, "KERAS_BACKEND": "jax"}))
    assert after < before
